"""How soon each stated limit refuses, and in how much memory. It needs Linux, for the latter.

Each is passed by one and, where a list makes that dearer, by as much as a request can hold.
"""

import json
import re
import sys
import time
from pathlib import Path

import httpx

from tests.benchmarks.harness import cpu_seconds, go_live, serving

MB = 1024 * 1024
MOST_SECONDS, MOST_MB = 1, 1024
FILE = "subjects/ana/files/profile.md"
HEADER = "message,contains\n"
TRACE = {"id": "t", "prompt": "p", "release": 1}


def flood(item):
    """As many as one request can hold."""
    return [item] * (999_000 // (2 + len(item) if isinstance(item, dict) else 1))


def added(count):
    return [{"key": f"r{n}", "body": f"Mind {n}.", "priority": "P1-CORE"} for n in range(count)]


def adding(*rules):
    edits = [{"op": "add", "rule": added(1)[0] | rule} for rule in rules]
    return "POST", "prompts/p/changes", {"title": "More", "edits": edits}


def pushing(rules):
    catalogue = {"rules": rules, "scenarios": [], "tools": [], "settings": {}}
    return "POST", "prompts/p/push", {"catalogue": catalogue}


def case(**fields):
    return "POST", "prompts/p/cases", {"message": "Hi", **fields}


def cases_file(name, text):
    return "POST", "prompts/p/cases/upload", (name, text.encode())


def turn(**fields):
    return "POST", "prompts/p/assemble", fields


def traces(*batch):
    return "POST", "traces", {"traces": batch}


def laughs():
    lines = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(12)]
    return "\n".join(["a0: &a0 ha", *lines, "tests: [{vars: {message: *a12}}]"])


def rule_limits():
    yield "A request of 32 MB", ("POST", "prompts", {"slug": "x" * 32 * MB})
    yield "1,000,000 values in JSON, flooded", ("POST", "prompts", b"[%s0]" % (b"{}," * 10 * MB))
    yield "JSON 64 deep", ("POST", "prompts", b'{"slug":%s%s}' % (b"[" * 64, b"]" * 64))
    yield "JSON 64 deep, flooded", ("POST", "prompts", b"[" * 31 * MB)
    yield "A name of 80 characters, flooded", ("POST", "prompts", {"slug": "x" * 31 * MB})
    yield "A file of 10 MB", ("POST", "prompts/p/import", ("p.md", b"Be kind.\n\n" * 1_048_577))
    yield "20,000 rules", adding(*added(20_000))
    yield "20,000 rules, flooded", adding(*added(120_000))
    yield "20,000 rules, pushed", pushing(added(20_001))
    yield "20,000 rules, pushed and flooded", pushing(flood({}))
    yield "A prompt of 10 MB", adding({"body": "Be kind. " * (10 * MB // 9 + 1)})
    yield "1,000 triggers", adding({"triggers": ["a"] * 1_001})
    yield "1,000 triggers, flooded", adding({"triggers": flood("a")})
    urgent = {"rule": {"key": "urgent", "body": "x" * 1_001}, "reason": "Now."}
    yield "An emergency rule of 1,000 characters", ("POST", "prompts/p/emergency", urgent)


def case_limits():
    yield "A case of 20,000 characters", case(message="x" * 20_001)
    yield "50 assertions", case(assertions=[{"kind": "refusal"}] * 51)
    yield "50 assertions, flooded", case(assertions=flood({"kind": "refusal"}))
    yield "5,000 cases", cases_file("c.csv", HEADER + "".join(f"{n},OK\n" for n in range(5_001)))
    yield "5,000 cases, flooded", cases_file("c.csv", HEADER + "a,OK\n" * 1_000_000)
    yield "An upload of 5 MB", cases_file("c.csv", HEADER + "a" * 5 * MB)
    yield "YAML of 1,000,000 characters", cases_file("c.yaml", "- a\n" * 250_001)
    yield "YAML that expands to 5,000,000", cases_file("c.yaml", laughs())
    yield "50,000 calls in a run", ("POST", "prompts/p/runs/adherence", {"cap": 50_001})


def agent_limits():
    said = {"role": "user", "content": "Hi"}
    yield "A message of 1,000,000 characters", turn(message="x" * 1_000_001)
    yield "A message of 1,000,000 characters, flooded", turn(message="x" * 31 * MB)
    yield "10,000 messages", turn(history=[said] * 10_001)
    yield "10,000 messages, flooded", turn(history=flood(said))
    yield "10,000 traces", traces(*[TRACE] * 10_001)
    yield "10,000 traces, flooded", traces(*flood(TRACE))
    yield "50 blocks in a trace", traces(TRACE | {"blocks": [{"length": 1, "hash": "a"}] * 51})
    yield "An MCP request of 4 MB", ("POST", "../../mcp", {"method": "x" * 4 * MB})
    yield "A memory file of 100 KB", ("PUT", FILE, {"body": "Likes tea. " * 9_400})
    yield "A memory file of 100 KB, flooded", ("PUT", FILE, {"body": "Likes tea. " * 2_900_000})
    yield "A memory file of 5,000 lines", ("PUT", FILE, {"body": "Likes tea.\n" * 5_001})
    yield "20 aliases, flooded", ("PUT", FILE, {"body": "Likes tea.", "aliases": flood("a")})
    yield "A search of 2,000 characters", ("GET", f"subjects/ana/search?q={'x' * 2_001}", b"")


def prepared(client, method, path, body):
    if isinstance(body, tuple):
        return client.build_request(method, path, files={"file": body})
    content = body if isinstance(body, bytes) else json.dumps(body, separators=(",", ":"))
    headers = {"Content-Type": "application/json"}
    return client.build_request(method, path, content=content, headers=headers)


def peak_mb(process):
    statuses = (Path(f"/proc/{child.pid}/status").read_text() for child in process.children())
    return max(map(int, re.findall(r"VmHWM:\s*(\d+)", "".join(statuses)))) // 1024


def refusal(server, client, request):
    """The status, and the seconds by the clock and of the server's CPU."""
    began, used = time.perf_counter(), cpu_seconds(server.process)
    try:
        status = client.send(request).status_code
    except httpx.HTTPStatusError as error:
        status = error.response.status_code
    return status, time.perf_counter() - began, cpu_seconds(server.process) - used


def main():
    short = []
    with serving() as server:
        admin, agent = server.api("admin"), server.api("agent")
        go_live(admin, "p", admin.post("prompts/p/import", files={"file": b"Be kind."}).json())
        print("| Limit passed | Status | Seconds | Of CPU | Peak MB so far |")
        print("|---|--:|--:|--:|--:|")
        for client, limits in ((admin, rule_limits), (admin, case_limits), (agent, agent_limits)):
            for name, sent in limits():
                status, seconds, cpu = refusal(server, client, prepared(client, *sent))
                peak = peak_mb(server.process)
                print(f"| {name} | {status} | {seconds:.2f} | {cpu:.2f} | {peak} |", flush=True)
                if status not in (400, 413, 422) or seconds > MOST_SECONDS or peak > MOST_MB:
                    short.append(name)
    if short:
        sys.exit(f"Not refused within {MOST_SECONDS} s and {MOST_MB} MB: {'; '.join(short)}.")


if __name__ == "__main__":
    main()
