"""Bundle reads beside Phoenix, and what the assemble endpoint adds to a turn.

It needs `wrk`. PostgreSQL is measured when DATABASE_URL names a server, and Phoenix when its
launcher is among the shared tools.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager

import psutil

from charter_client import Bundle
from tests.benchmarks.harness import (
    cpu_seconds,
    free_port,
    fresh_postgres,
    go_live,
    milliseconds,
    serving,
    wrk,
)
from tests.shared_data import SHARED

PEER = SHARED / "tools/phoenix_peer.py"
PROMPT = "".join(
    f"Step {n}: check the order, and tell the customer what you found and what comes next.\n\n"
    for n in range(70)
)[:5_000]
ROUNDS = 3
SCENARIOS = 150
RULES = 1_000
TURNS = 500


@contextmanager
def phoenix(database_url):
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(PROMPT)
        file.flush()
        command = [sys.executable, PEER, file.name, "--port", str(free_port())]
        command += ["--database-url", database_url] if database_url else []
        peer = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        try:
            if not (url := peer.stdout.readline().strip()):
                raise RuntimeError("Phoenix did not start.")
            yield url, peer
        finally:
            peer.terminate()
            peer.wait()


def bundle_reads(server, admin, agent, postgres):
    files = {"file": ("prompt.md", PROMPT.encode())}
    go_live(admin, "small", admin.post("prompts/small/import", files=files).json())
    headers = {"Authorization": agent.headers["Authorization"]}
    targets = {"Charter": (f"{server.url}/api/v1/prompts/small/bundle", server.process, headers)}
    with ExitStack() as stack:
        if PEER.exists():
            database_url = stack.enter_context(fresh_postgres(postgres))
            targets["Phoenix"] = (*stack.enter_context(phoenix(database_url)), {})
        loads = {name: [] for name in targets}
        # In turn, so that a busy spell of the machine falls on both. The first round warms up.
        for seconds in (2, *[4] * ROUNDS):
            for name, (url, process, headers) in targets.items():
                loads[name].append(wrk(url, process, headers=headers, seconds=seconds))
    rates = {
        name: statistics.median(r.per_second for r in runs[1:]) for name, runs in loads.items()
    }
    for name, runs in loads.items():
        cpu = statistics.median(run.cpu_microseconds for run in runs[1:])
        print(f"  {name}: {rates[name]:,.0f} bundle reads a second, {cpu:,.0f} µs of CPU each")
    if "Phoenix" in rates:
        print(f"  Charter reads {rates['Charter'] / rates['Phoenix']:.1f} times as fast")


def large_prompt():
    for n in range(SCENARIOS):
        examples = [f"Where is my order of product{n}?", f"I want to return product{n}"]
        yield {"scenario": {"key": f"s{n}", "description": f"Product{n}", "examples": examples}}
    for n in range(RULES):
        rule = {"key": f"r{n}", "body": f"For case{n} of product{n % SCENARIOS}, see sheet{n}."}
        loaded = {"priority": "P2-SCENE", "scenario": f"s{n % SCENARIOS}"}
        yield {"rule": rule | ({"priority": "P1-CORE"} if n < 50 else loaded)}


def assembly(server, admin, agent):
    admin.post("prompts", json={"slug": "large"})
    change = {"title": "All", "edits": [{"op": "add", **edit} for edit in large_prompt()]}
    go_live(admin, "large", admin.post("prompts/large/changes", json=change).json())
    request = {"message": "My product7 has not arrived. Where is it?", "entry_point": "chat"}
    bundle = Bundle(agent.get("prompts/large/bundle").json())
    local, _ = milliseconds(lambda: bundle.assemble(**request))
    median, slow = milliseconds(lambda: agent.post("prompts/large/assemble", json=request))
    print(
        f"  Assembly with {RULES:,} rules ({bundle.match(**request).matching}): {local:.2f} ms in "
        f"the client; {median:.2f} ms over HTTP (95th percentile {slow:.2f}), "
        f"so the endpoint adds {median - local:.2f} ms"
    )
    before = cpu_seconds(server.process)
    for _ in range(TURNS):
        agent.post("prompts/large/assemble", json=request)
    used = (cpu_seconds(server.process) - before) / TURNS * 1e3
    before = time.process_time()
    for _ in range(TURNS):
        bundle.assemble(**request)
    own = (time.process_time() - before) / TURNS * 1e3
    print(f"  CPU for a turn: {own:.2f} ms in the client; {used:.2f} ms in the server, traced")


def main():
    databases = {"SQLite": ""}
    if url := os.environ.get("DATABASE_URL"):
        databases["PostgreSQL"] = url
    for name, postgres in databases.items():
        print(name, flush=True)
        with (
            fresh_postgres(postgres) as database_url,
            serving(database_url=database_url) as server,
            server.api("admin") as admin,
            server.api("agent") as agent,
        ):
            bundle_reads(server, admin, agent, postgres)
            assembly(server, admin, agent)


if __name__ == "__main__":
    main()
