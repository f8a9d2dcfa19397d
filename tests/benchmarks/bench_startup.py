"""How soon `charter serve --demo` answers, how soon it stops, and its memory at rest (Linux)."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx

CHARTER = Path(sys.executable).with_name("charter")
SETTLE_SECONDS = 15


def family(pid):
    yield pid
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in children.read_text().split():
            yield from family(int(child))


def megabytes(pid, measure):
    rollups = (Path(f"/proc/{member}/smaps_rollup").read_text() for member in family(pid))
    lines = (line.split() for rollup in rollups for line in rollup.splitlines())
    return sum(int(line[1]) for line in lines if line[0] == f"{measure}:") / 1024


def answers(client):
    with suppress(httpx.TransportError):
        return client.get("/healthz").is_success
    return False


def measure(label, folder, port):
    began = time.monotonic()
    server = subprocess.Popen(
        [CHARTER, "serve", "--demo", "--port", str(port)],
        env=os.environ | {"CHARTER_DATA_DIR": folder},
        stdout=subprocess.DEVNULL,
    )
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as client:
            while not answers(client):
                if server.poll() is not None:
                    sys.exit("The server did not start.")
                time.sleep(0.05)
        start = time.monotonic() - began
        time.sleep(SETTLE_SECONDS)
        memory = (
            f"{megabytes(server.pid, 'Rss'):.0f} MB RSS, {megabytes(server.pid, 'Pss'):.0f} MB PSS"
        )
    finally:
        began = time.monotonic()
        server.terminate()
        server.wait()
    stop = time.monotonic() - began
    print(f"{label}: answers in {start:.1f} s, idles at {memory}, stops in {stop:.1f} s")


def main():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        for label in ("First start", "Restart"):
            measure(label, folder, port)


if __name__ == "__main__":
    main()
