import asyncio
import gc
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from openai.types import CompletionUsage

from charter_client import AsyncCharter, Charter, RequestError, tracing
from tests.client.shop import bundle_of, released

USAGE = {"input_tokens": 10, "cache_read_input_tokens": 90}


@pytest.fixture
def server(loopback, monkeypatch):
    monkeypatch.setattr(tracing, "SEND_SECONDS", 3_600)

    def answer(request):
        return (loopback.status, {"refused": []}) if request.json else (200, released())

    loopback.status, loopback.answer = 202, answer
    return loopback


@pytest.fixture
def charter(server):
    with Charter(server.url, "token", poll_seconds=3_600) as charter:
        yield charter


def batches(server):
    return [request.json["traces"] for request in server.requests if request.json]


def test_a_turn_is_traced_later_and_without_its_text(server, charter):
    turn = charter.assemble("shop", message="MARKER: a refund, please", conversation="c1")
    assert batches(server) == []
    assert charter.flush()
    ((sent,),) = batches(server)
    assert (sent["id"], sent["release"], sent["conversation"]) == (turn.trace_id, 1, "c1")
    assert [*turn.blocks[0].rules, *sent["rules"]] == turn.rules != list(turn.blocks[0].rules)
    assert [(b["length"], b["hash"]) for b in sent["blocks"]] == [
        (len(block.text), block.sha256) for block in turn.blocks
    ]
    assert "MARKER" not in str(sent)


def test_a_live_bundle_traces_each_turn_once(server, charter):
    turn = charter.bundle("shop").assemble(conversation="c1")
    charter.trace(turn)
    charter.flush()
    ((sent,),) = batches(server)
    assert (sent["id"], sent["conversation"]) == (turn.trace_id, "c1")


def test_usage_joins_a_waiting_trace_or_follows_a_sent_one(server, charter):
    first, second = charter.assemble("shop"), charter.trace(bundle_of().assemble())
    charter.record_usage(first, "anthropic", USAGE)
    charter.flush()
    from_sdk = CompletionUsage(prompt_tokens=7, completion_tokens=1, total_tokens=8)
    charter.record_usage(second, "openai-chat", from_sdk)
    charter.flush()
    (one, two), (again,) = batches(server)
    assert (one["usage"], "usage" in two) == (USAGE, False)
    assert (again["id"], again["usage"]["prompt_tokens"]) == (two["id"], 7)


def test_unreadable_usage_is_logged_and_breaks_no_turn(charter, caplog):
    charter.record_usage(charter.assemble("shop"), "anthropic", None)
    assert "must have `input_tokens`" in caplog.text


def test_a_conversation_id_that_would_spoil_a_batch_is_refused(charter):
    for conversation in ("a\0", "\ud800", "x" * 201, 7):
        with pytest.raises(RequestError, match="conversation"):
            charter.assemble("shop", conversation=conversation)


def test_an_outage_keeps_the_newest_traces_within_a_bound(server, charter, monkeypatch):
    monkeypatch.setattr(tracing, "MAX_WAITING", 3)
    monkeypatch.setattr(tracing, "BATCH", 2)
    server.status = 503
    ids = [charter.assemble("shop").trace_id for _ in range(5)]
    assert not charter.flush()
    server.status = 202
    assert charter.flush()
    assert [[sent["id"] for sent in batch] for batch in batches(server)[1:]] == [ids[2:4], ids[4:]]


def test_a_token_that_may_not_trace_asks_once(server, charter):
    server.status = 403
    for _ in range(2):
        charter.assemble("shop")
        charter.flush()
    assert len(batches(server)) == 1


def test_tracing_can_be_turned_off(server):
    with Charter(server.url, "token", tracing=False) as charter:
        charter.record_usage(charter.assemble("shop"), "anthropic", USAGE)
    assert batches(server) == []


@pytest.mark.parametrize("abandoned", [False, True])
def test_traces_go_without_being_asked(server, monkeypatch, abandoned):
    if not abandoned:
        monkeypatch.setattr(tracing, "SEND_SECONDS", 0.01)
    arrived = threading.Event()
    server.answer = lambda request: (arrived.set(), (202, {}))[1]
    clients = [Charter(server.url, "token")]
    clients[0].trace(bundle_of().assemble())
    if abandoned:
        clients.clear()
        gc.collect()
    assert arrived.wait(10)


def test_waiting_traces_are_sent_at_exit(server):
    script = (
        "from charter_client import Charter, tracing; tracing.SEND_SECONDS = 3600;"
        f"bundle = Charter({server.url!r}, 'token').bundle('shop');"
        "import gc; gc.collect(); bundle.assemble()"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)
    assert len(batches(server)) == 1


def test_the_async_client_sends_on_closing(server):
    async def talk():
        async with AsyncCharter(server.url, "token") as charter:
            await charter.record_usage(await charter.assemble("shop"), "anthropic", USAGE)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, talk()).result()
    assert batches(server)[0][0]["usage"] == USAGE
