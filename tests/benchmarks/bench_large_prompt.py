"""The largest real prompt from import to review, and bundle reads while 5 MB are imported.

PostgreSQL is measured when DATABASE_URL names a server.
"""

import http.client
import os
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.benchmarks.everything import prose
from tests.benchmarks.harness import CHARTER, fresh_postgres, go_live, serving
from tests.shared_data import DATA

MODEL_SPEC = DATA / "prompts/openai-model-spec.md"
PAUSE_SECONDS = 0.005
SIGN_IN = """
from django.test import Client
client = Client()
client.force_login(User.objects.get(username="admin"))
print(client.cookies["sessionid"].value)
"""


def timed(call, *args, **options):
    began = time.perf_counter()
    result = call(*args, **options)
    return (time.perf_counter() - began) * 1e3, result


def checked(admin, change):
    while any(blocker["code"] == "checking" for blocker in change["blockers"]):
        time.sleep(0.02)
        change = admin.get(f"changes/{change['id']}").json()
    return change


def model_spec(server, admin):
    shell = [CHARTER, "shell", "--verbosity", "0", "--command", SIGN_IN]
    session = subprocess.check_output(shell, env=server.env, text=True).strip()
    browser = httpx.Client(base_url=server.url, cookies={"sessionid": session})

    def page(path):
        return timed(lambda: browser.get(path).raise_for_status())[0]

    def reword(number):
        edits = [{"op": "edit", "rule": {"key": rule["key"], "body": f"{rule['body']} {number}"}}]
        body = {"title": "Reword", "edits": edits}
        return checked(admin, admin.post("prompts/spec/changes", json=body).json())

    file = {"file": (MODEL_SPEC.name, MODEL_SPEC.read_bytes())}
    took, reply = timed(admin.post, "prompts/spec/import", files=file)
    yield "Importing the Model Spec", took
    took, change = timed(checked, admin, reply.json())
    yield "Its checks, in the background", took
    yield "Its change page, the server's first page", page(f"/changes/{change['id']}/")
    go_live(admin, "spec", change)
    yield "Its prompt page, the first time", page("/prompts/spec/")
    rule = admin.get("prompts/spec/rules").json()["results"][100]
    first, *later = (timed(reword, number) for number in range(6))
    yield "A change of one rule, until checked: the first", first[0]
    yield "The median of five more", statistics.median(took for took, _ in later)
    yield "That change's page", page(f"/changes/{first[1]['id']}/")


def reads_during_import(server, admin):
    go_live(admin, "small", admin.post("prompts/small/import", files={"file": b"Be kind."}).json())
    # The standard library's client, since httpx would add as much time as a read takes.
    reader = http.client.HTTPConnection(server.url.removeprefix("http://"))
    headers = {"Authorization": server.api("agent").headers["Authorization"]}

    def read():
        reader.request("GET", "/api/v1/prompts/small/bundle", headers=headers)
        reply = reader.getresponse()
        assert reply.read()
        assert reply.status == 200

    file = {"file": ("large.md", prose.document(45_000).encode()[:5_000_000])}
    with ThreadPoolExecutor(1) as pool:
        importing, reads = pool.submit(timed, admin.post, "prompts/large/import", files=file), []
        while not importing.done():
            reads.append(timed(read)[0])
            time.sleep(PAUSE_SECONDS)
    yield "Importing 5 MB", importing.result()[0]
    yield "Bundle reads meanwhile: the median", statistics.median(reads)
    yield "Their 99th percentile", statistics.quantiles(reads, n=100, method="inclusive")[-1]
    yield "The slowest", max(reads)


def measure(postgres):
    with fresh_postgres(postgres) as url, serving(database_url=url) as server:
        admin = server.api("admin")
        figures = dict(model_spec(server, admin)) if MODEL_SPEC.exists() else {}
        return figures | dict(reads_during_import(server, admin))


def main():
    columns = {"SQLite": measure("")}
    if url := os.environ.get("DATABASE_URL"):
        columns["PostgreSQL"] = measure(url)
    print("| Milliseconds |", " | ".join(columns), "|")
    print("|---|" + "--:|" * len(columns))
    for name in columns["SQLite"]:
        print(f"| {name} |", " | ".join(f"{found[name]:,.0f}" for found in columns.values()), "|")


if __name__ == "__main__":
    main()
