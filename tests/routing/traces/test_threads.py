from functools import partial

import pytest

from routing.traces import served
from routing.traces.models import Trace
from tests.routing.traces.traffic import LAMP, metrics, send, stored, trace
from tests.team import Team, at_once
from tests.workflow import Workflow, add, ok

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def flow(monkeypatch):
    monkeypatch.setenv("CHARTER_EMBEDDING_MODEL", "")
    flow = Workflow(Team("acme"))
    flow.ship(add("tone"), LAMP)
    return flow


def test_concurrent_resends_count_once(flow, team):
    batch = [trace() for _ in range(40)]
    bare = [each | {"usage": None} for each in batch]
    senders = [partial(send, team.api("agent"), *b) for b in (batch, bare, batch[::-1]) * 2]
    assert sum(receipt["new"] for receipt in at_once(senders)) == 40
    assert metrics(flow)["basis"]["cache_hit_rate"] == "Of 40,000 input tokens, in 40 of 40 traces."


def test_the_servers_own_turns_are_traced_after_the_reply(team, monkeypatch):
    batcher = served.Batcher(served._write)
    monkeypatch.setattr("charter_client.tracing.SEND_SECONDS", 3_600)
    monkeypatch.setattr(served, "batcher", batcher)
    monkeypatch.setitem(served.app.conf, "CELERY_TASK_ALWAYS_EAGER", False)
    reply = team.api("agent").post("prompts/support/assemble", {"message": "MARKER: my lamp"})
    turn = ok(reply)
    assert not Trace.objects.exists()
    batcher.close()
    kept = Trace.objects.get(uid=reply["Charter-Trace-Id"])
    assert kept.loaded_rules == ["tone", "lamp"]
    assert [b["length"] for b in kept.blocks] == [len(b["text"]) for b in turn["blocks"]]
    assert "MARKER" not in stored()
