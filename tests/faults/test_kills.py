"""Two web nodes and two workers under load, while each process is killed in turn."""

import time
from threading import Event

import psycopg

from tests.benchmarks.harness import eventually
from tests.faults.callers import PROMPT, Team
from tests.faults.load import Load
from tests.scripted_model import ScriptedModel
from tests.workflow import ok

PROMPT_SECONDS = 2
"""Far above a normal reply, and no more than one wait for the broker."""


def jobs(stack):
    with psycopg.connect(stack.env["DATABASE_URL"]) as database:
        return dict(database.execute("SELECT state, count(*) FROM governance_job GROUP BY 1"))


def slowest_read(team):
    seconds = []
    for path in [f"{PROMPT}/bundle", "subjects/alice/context", "subjects/alice/files"] * 10:
        began = time.monotonic()
        ok(team.agent.once("GET", path))
        seconds.append(time.monotonic() - began)
    return max(seconds)


def test_nothing_is_lost_while_each_process_is_killed_in_turn(stack, tmp_path):
    answering = Event()
    with ScriptedModel(lambda asked: answering.wait() and "No.") as model:
        stack.callback(answering.set)
        stack.env |= model.environ
        postgres, redis = stack.postgres(), stack.redis()
        nodes = [stack.web("--web-only") for _ in range(2)]
        workers = [stack.worker(f"worker-{number}") for number in range(2)]
        team = Team(stack, *nodes)
        load = Load(team)

        with load.running(nodes, tmp_path):
            load.goes_on()
            for node in nodes:
                node.kill()
                load.goes_on()
                node.start()

            # The model holds this job in one of the workers, so one kill is sure to hit it.
            team.add_case("Which way?", "left")
            run = team.evaluate()
            eventually(lambda: model.asked)
            for worker in workers:
                worker.kill()
                load.goes_on()
                worker.start()
            answering.set()

            redis.kill()
            load.goes_on()
            slowest = slowest_read(team)
            load.try_without_review(0)
            redis.start()
            load.goes_on()

            postgres.kill()
            for _ in range(4):
                load.goes_on("turns on node 0", "turns on node 1")
            assert team.agent.once("GET", f"{PROMPT}/bundle").status_code == 503
            postgres.start()
            load.goes_on()

        eventually(lambda: not {"queued", "running"} & set(jobs(stack)))
    print(f"\n{dict(load.rounds)}; jobs: {jobs(stack)}; without Redis: {slowest * 1e3:.0f} ms")
    assert set(jobs(stack)) == {"done"}
    assert team.author.get(run)["ended_at"]
    assert len(list(stack.data.glob("records/snapshots/*/*/*.json"))) == len(load.reviewed)
    assert slowest < PROMPT_SECONDS
    load.assert_nothing_lost()
    load.assert_all_served_was_reviewed()
