"""Traces taken in a second, the dashboard with a million, and what tracing adds to a turn.

PostgreSQL is measured when DATABASE_URL names a server.
"""

import hashlib
import json
import os
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx

from charter_client import Charter
from charter_client.tracing import BATCH, TracedAssembly
from tests.benchmarks.harness import cpu_seconds, fresh_postgres, go_live, milliseconds, serving

POSTED = 50_000
COPIES = 20
TURNS = 5_000
USAGE = {"input_tokens": 200, "cache_read_input_tokens": 2_800, "output_tokens": 150}
# Posting a million would take minutes, so the posted rows are copied, with their totals.
MULTIPLY = f"""
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import F
from django.test import Client
from routing.traces.models import Tally, Trace

fields = [f.column for f in Trace._meta.fields if f.column not in ("id", "uid")]
columns, last = ", ".join(f'"{{name}}"' for name in fields), Trace.objects.latest("pk").pk
with connection.cursor() as cursor:
    for copy in range(1, {COPIES}):
        cursor.execute(
            f"INSERT INTO traces_trace (uid, {{columns}}) SELECT '{{copy}}-' || uid, {{columns}}"
            f" FROM traces_trace WHERE id <= {{last}}"
        )
    cursor.execute("ANALYZE")
counts = ("traces", "with_rules", "with_cache", "input", "cache_read")
Tally.objects.update(**{{name: F(name) * {COPIES} for name in counts}})
browser = Client()
browser.force_login(User.objects.get(username="admin"))
print(Trace.objects.count(), browser.cookies["sessionid"].value)
"""


def release_prompt(admin):
    """Fifty resident rules, of about 5,000 characters in all, and a hundred with a trigger."""
    body = "Check the account first, then tell the customer what happens next and when it will."
    rules = [
        {"key": f"c{n}", "body": f"Step {n}. {body}", "priority": "P1-CORE"} for n in range(50)
    ]
    rules += [
        {"key": f"r{n}", "body": f"See sheet{n}.", "priority": "P3-EX", "triggers": [f"case{n}x"]}
        for n in range(100)
    ]
    admin.post("prompts", json={"slug": "shop"})
    change = {"title": "All", "edits": [{"op": "add", "rule": rule} for rule in rules]}
    go_live(admin, "shop", admin.post("prompts/shop/changes", json=change).json())


def batches():
    """As the client sends them, with usage, spread evenly over 29 days."""
    first, gap = datetime.now(UTC) - timedelta(days=29), timedelta(days=29) / POSTED
    digest = hashlib.sha256().hexdigest()
    blocks = [{"name": n, "length": 900, "hash": digest} for n in ("core", "memory", "matched")]
    for start in range(0, POSTED, BATCH):
        traces = [
            {
                "id": uuid.uuid4().hex,
                "prompt": "shop",
                "release": 1,
                "at": (first + n * gap).isoformat(),
                "conversation": f"c{n // 5}",
                "rules": [f"r{(n + step) % 100}" for step in range(3)],
                "blocks": blocks,
                "api": "anthropic",
                "usage": USAGE,
            }
            for n in range(start, start + BATCH)
        ]
        yield json.dumps({"traces": traces})


def intake(server, agent):
    def post(body):
        headers = {"Content-Type": "application/json"}
        return agent.post("traces", content=body, headers=headers).json()["new"]

    bodies = list(batches())
    began, cpu = time.perf_counter(), cpu_seconds(server.process)
    with ThreadPoolExecutor(4) as senders:
        assert sum(senders.map(post, bodies)) == POSTED
    rate = POSTED / (time.perf_counter() - began)
    each = (cpu_seconds(server.process) - cpu) / POSTED * 1e6
    print(f"  Intake: {rate:,.0f} traces a second, {each:.0f} µs of Charter's CPU each", flush=True)


def reading(server, admin):
    command = [sys.executable, "-c", f"import django; django.setup()\n{MULTIPLY}"]
    count, session = subprocess.check_output(command, env=server.env, text=True).split()
    with httpx.Client(base_url=f"{server.url}/prompts/shop/", timeout=60) as browser:
        browser.cookies["sessionid"] = session
        for name, call in {
            "Dashboard": lambda: browser.get("metrics/").raise_for_status(),
            "Metrics endpoint": lambda: admin.get("prompts/shop/metrics"),
            "Search of traces": lambda: browser.get("traces/?q=c7").raise_for_status(),
            "Sample of traces": lambda: browser.get("traces/?sample").raise_for_status(),
        }.items():
            median, _ = milliseconds(call, times=10)
            print(f"  {name} with {int(count):,} traces: {median:.0f} ms", flush=True)


def client_cost(server):
    with Charter(server.url, server.token("agent"), semantic=False) as charter:
        turn = charter.bundle("shop").assemble(message="Is case7x like case9x?")
        began = time.thread_time()
        for _ in range(TURNS):
            charter.record_usage(charter.trace(turn, conversation="c1"), "anthropic", USAGE)
        on_path = (time.thread_time() - began) / TURNS * 1e6
        charter.flush()
        traced, began = TracedAssembly.of(turn), time.thread_time()
        for _ in range(TURNS):
            json.dumps(traced.report(api="anthropic", usage=USAGE))
        behind = (time.thread_time() - began) / TURNS * 1e6
    print(
        f"  Client: tracing with usage adds {on_path:.0f} µs to a turn; "
        f"hashing and encoding take {behind:.0f} µs in the background"
    )


def main():
    databases = {"SQLite": ""}
    if url := os.environ.get("DATABASE_URL"):
        databases = {"PostgreSQL": url} | databases
    for name, postgres in databases.items():
        print(name, flush=True)
        with (
            fresh_postgres(postgres) as database_url,
            serving(database_url=database_url, workers=2) as server,
            server.api("admin") as admin,
            server.api("agent") as agent,
        ):
            release_prompt(admin)
            intake(server, agent)
            reading(server, admin)
            client_cost(server)


if __name__ == "__main__":
    main()
