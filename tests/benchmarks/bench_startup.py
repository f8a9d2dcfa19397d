"""How soon `charter serve --demo` answers, how soon it stops, and its memory at rest (Linux)."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import httpx
import psutil

from tests.benchmarks.harness import CHARTER, free_port

SETTLE_SECONDS = 15


def memory(server):
    family = [each.memory_full_info() for each in [server, *server.children(recursive=True)]]
    rss, pss = sum(each.rss for each in family), sum(each.pss for each in family)
    return f"{rss >> 20} MB RSS, {pss >> 20} MB PSS"


def use(client, env):
    """Assemble a turn and have a prompt checked, which between them load every model."""
    command = [CHARTER, "token", "--tenant", "demo", "--user", "demo-admin", "--role", "admin"]
    token = subprocess.check_output(command, env=env, text=True).strip()
    client.headers["Authorization"] = f"Bearer {token}"
    turn = {"message": "Where is my refund for the broken bike?"}
    client.post("/api/v1/prompts/bike-hire/assemble", json=turn).raise_for_status()
    file = ("prompt.md", "\n\n".join(f"Refund order {n} within {n} days." for n in range(100)))
    client.post("/api/v1/prompts/new/import", files={"file": file}).raise_for_status()


def answers(client):
    with suppress(httpx.TransportError):
        return client.get("/healthz").is_success
    return False


def measure(label, folder, port, *, used=False):
    began, env = time.monotonic(), os.environ | {"CHARTER_DATA_DIR": folder}
    command = [CHARTER, "serve", "--demo", "--port", str(port)]
    server = psutil.Popen(command, env=env, stdout=subprocess.DEVNULL)
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as client:
            while not answers(client):
                if server.poll() is not None:
                    sys.exit("The server did not start.")
                time.sleep(0.05)
            start = time.monotonic() - began
            if used:
                use(client, env)
        time.sleep(SETTLE_SECONDS)
        held = memory(server)
    finally:
        began = time.monotonic()
        server.terminate()
        server.wait()
    stop = time.monotonic() - began
    print(f"{label}: answers in {start:.1f} s, idles at {held}, stops in {stop:.1f} s")


def main():
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        measure("First start", folder, port)
        measure("Restart", folder, port)
        measure("Restart, then used", folder, port, used=True)


if __name__ == "__main__":
    main()
