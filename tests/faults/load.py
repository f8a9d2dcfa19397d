"""Mixed work in threads, with a record of all that was acknowledged and all that was served."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import count
from threading import Event

from charter_client import Charter
from charter_client.bundle_format import read_bundle
from tests.benchmarks.harness import eventually
from tests.faults.callers import PROMPT
from tests.routing.traces.traffic import trace
from tests.workflow import add, edit, ok

LINES_A_FILE = 20
LONG_TEXT = "Describe the route in plain words. " * 100
"""Too long to check within the request, so its change needs a worker."""


class Load:
    def __init__(self, team):
        self.team = team
        self.rounds = Counter()
        self.changes, self.promotions, self.lines, self.traces = [], [], [], []
        self.reviewed = {}
        """For each release, the rules that it should hold."""
        self.bundles, self.turns = set(), set()
        self._release([add("left", "Say left 0."), add("right", "Say right 0.")])

    @contextmanager
    def running(self, nodes, cache):
        stopping = Event()

        def repeat(name, step, pause):
            for number in count(1):
                step(number)
                self.rounds[name] += 1
                if stopping.wait(pause):
                    return

        agents = [
            Charter(n.url, self.team.agent.token, cache_dir=cache, poll_seconds=1, semantic=False)
            for n in nodes
        ]
        steps = {
            "releases": (self.release, 2),
            "unreviewed changes": (self.try_without_review, 8),
            "bundle reads": (self.read_bundle, 0.2),
            "memory writes": (self.remember, 0.5),
            "traces": (self.send_trace, 0.5),
        }
        for index, agent in enumerate(agents):
            agent.bundle("support")
            steps[f"turns on node {index}"] = (partial(self.take_turn, agent), 0.3)
        with ThreadPoolExecutor(len(steps)) as pool:
            self._threads = {name: pool.submit(repeat, name, *s) for name, s in steps.items()}
            try:
                yield
            finally:
                stopping.set()
        for agent in agents:
            agent.close()
        self._raise_failures()

    def goes_on(self, *names):
        """Wait until each kind of work, or each that is named, has finished two more rounds."""
        wanted = {name: self.rounds[name] + 2 for name in names or self._threads}
        wanted.pop("unreviewed changes", None)

        def reached():
            self._raise_failures()
            return all(self.rounds[name] >= rounds for name, rounds in wanted.items())

        eventually(reached)

    def release(self, number):
        """Two rules change together, so a bundle that is half of a change shows."""
        self._release([edit(side, body=f"Say {side} {number}.") for side in ("left", "right")])

    def try_without_review(self, number):
        change = self.team.propose(add(f"unreviewed-{number}", LONG_TEXT))
        self.changes.append(change)
        ok(self.team.author("POST", f"{change}/merge"), 409)

    def read_bundle(self, number):
        environment = ("production", "staging")[number // 2 % 2]
        response = self.team.agent("GET", f"{PROMPT}/bundle?environment={environment}")
        ok(response)
        self.bundles.add(response.content)

    def remember(self, number):
        path = f"subjects/alice/files/topics/stops-{number // LINES_A_FILE}.md"
        line = f"- Likes stop {number}."
        if path not in dict(self.lines):
            # A 409 follows a first try whose reply was lost.
            assert self.team.agent("PUT", path, {"body": "# Stops"}).status_code in (200, 201, 409)
        ok(self.team.agent("PATCH", path, {"append": line}))
        self.lines.append((path, line))

    def send_trace(self, number):
        sent = trace()
        ok(self.team.agent("POST", "traces", {"traces": [sent]}), 202)
        self.traces.append(sent["id"])

    def take_turn(self, agent, number):
        began = time.monotonic()
        turn = agent.assemble("support", message="Which way?", subject="alice")
        assert time.monotonic() - began < 5, "A user would have left."
        self.turns.add((turn.release, next(b.text for b in turn.blocks if b.name == "core")))

    def assert_nothing_lost(self):
        author, agent = self.team.author, self.team.agent
        changes = {f"changes/{each['id']}": each for each in author.listed(f"{PROMPT}/changes")}
        assert set(self.changes) <= set(changes)
        assert {each["release"] for each in changes.values()} - {None} == set(self.reviewed)
        moves = author.listed(f"{PROMPT}/environments/production/moves")
        assert set(self.promotions) == {move["release"] for move in moves}
        assert agent.get(f"{PROMPT}/bundle")["release"] == self.promotions[-1]
        bodies = {path: agent.get(path)["body"].split("\n") for path in dict(self.lines)}
        assert [line for path, line in self.lines if bodies[path].count(line) != 1] == []
        assert set(self.traces) <= {each["id"] for each in author.listed(f"{PROMPT}/traces")}

    def assert_all_served_was_reviewed(self):
        for bundle in map(read_bundle, self.bundles):
            rules = {rule["key"]: rule["body"] for rule in bundle["rules"]}
            assert rules == self.reviewed[bundle["release"]]
        for release, text in self.turns:
            assert (
                text
                == self.team.agent.get(f"{PROMPT}/bundle?release={release}")["resident"]["text"]
            )
        assert len(self.turns) > 1, "The agents never followed a release."

    def _release(self, edits):
        change = self.team.propose(*edits)
        self.changes.append(change)
        release = self.team.merge(change)
        self.reviewed[release] = {each["rule"]["key"]: each["rule"]["body"] for each in edits}
        self.team.promote(release)
        self.promotions.append(release)

    def _raise_failures(self):
        for thread in self._threads.values():
            if thread.done():
                thread.result()
