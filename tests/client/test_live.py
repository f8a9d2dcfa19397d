import asyncio
import json
import subprocess
import sys
import threading
import time

import pytest

from charter_client import AsyncCharter, BundleError, Charter, ProblemError, UnavailableError
from charter_client.catalogue import Rule
from tests.client.loopback import Handler
from tests.client.shop import SHOP, released, safety, texts

RELEASES = {1: released(), 2: released(SHOP, safety("recall", "Unplug it."), release=2)}
RECALL = {"snapshot": "Lives in Ghent.", "recall": [{"path": "topics/a.md", "snippet": "A lamp."}]}
FACT = {"key": "fee", "body": "4 euros", "source": "price list", "expires_on": "2030-01-01"}


@pytest.fixture
def server(loopback):
    """Speaks the bundle, recall and facts endpoints as documented."""

    def answer(request):
        if request.headers["Authorization"] != "Bearer token":
            return 401, {"detail": "The token is not valid."}
        if request.path.endswith("/recall"):
            return 200, RECALL
        if request.path.endswith("/facts"):
            return 200, {"results": [FACT], "fetched_at": "2027-01-04T10:00:00Z"}
        number = int(request.query.get("release", loopback.live))
        if number not in loopback.releases:
            return 404, {"detail": "There is no such release."}
        if request.headers["If-None-Match"] == f'"{number}"':
            return 304, b""
        return 200, loopback.releases[number], ("ETag", f'"{number}"')

    loopback.live, loopback.releases, loopback.answer = 1, dict(RELEASES), answer
    return loopback


@pytest.fixture
def charter(server):
    with Charter(server.url, "token", poll_seconds=3_600, memory_timeout=5) as charter:
        yield charter


def cold(server, token="token", **options):
    with Charter(server.url, token, **options) as charter:
        return charter.bundle("shop")


def test_a_bundle_is_fetched_once_then_revalidated(server, charter):
    bundle = charter.bundle("shop")
    assert charter.bundle("shop") is bundle
    charter.refresh()
    assert charter.bundle("shop") is bundle
    assert [r.headers["If-None-Match"] for r in server.requests] == [None, '"1"']


def test_polling_follows_the_environment(server):
    with Charter(server.url, "token", poll_seconds=0.01) as charter:
        assert charter.bundle("shop").release == 1
        server.live = 2
        deadline = time.monotonic() + 20
        while charter.bundle("shop").release == 1 and time.monotonic() < deadline:
            time.sleep(0.01)
        assert charter.bundle("shop").release == 2


@pytest.mark.parametrize(
    "reply",
    [(503, {}), (404, b"<h1>No upstream</h1>"), (200, RELEASES[2] | {"format": 2}), (200, b"{")],
    ids=["down", "proxy", "format", "cut"],
)
def test_a_bad_reply_keeps_the_last_good_copy_until_the_server_is_back(server, charter, reply):
    charter.bundle("shop")
    healthy, server.answer = server.answer, lambda _: reply
    charter.refresh()
    assert charter.assemble("shop").notes == ("fallback",)
    server.answer = healthy
    charter.refresh()
    assert charter.assemble("shop").notes == ()


def test_a_cold_client_serves_its_copy_on_disk_in_an_outage(server):
    assert not cold(server).fallback
    server.stop()
    assert cold(server).fallback
    with pytest.raises(UnavailableError):
        cold(server, "another-tenants-token")


def test_a_cold_client_serves_a_pulled_bundle_and_says_so(server, tmp_path):
    (tmp_path / "bundle.json").write_text(json.dumps(RELEASES[2]))
    server.stop()
    bundle = cold(server, fallback=tmp_path / "bundle.json")
    assert (bundle.release, bundle.assemble().notes) == (2, ("fallback",))


def test_a_withdrawn_prompt_is_dropped_from_memory_and_disk(server, charter):
    charter.bundle("shop")
    server.releases.clear()
    charter.refresh()
    with pytest.raises(ProblemError, match="no such release"):
        charter.bundle("shop")
    server.stop()
    with pytest.raises(UnavailableError):
        cold(server)


def test_a_wrong_token_or_format_is_an_error_at_the_start(server):
    with pytest.raises(ProblemError, match="token"):
        cold(server, "wrong")
    server.releases[1] = RELEASES[1] | {"format": 2}
    with pytest.raises(BundleError, match="format"):
        cold(server)


def test_a_conversation_keeps_its_release_until_that_is_withdrawn(server, charter):
    server.live = 2
    turn = charter.assemble("shop", release=1)
    assert turn.release == 1
    assert "Unplug it." in texts(turn)["safety"]
    del server.releases[1]
    charter.refresh()
    turn = charter.assemble("shop", release=1)
    assert (turn.release, turn.notes) == (2, ("release-unavailable",))


def test_memory_is_fetched_in_one_call(server, charter):
    blocks = texts(charter.assemble("shop", subject="auth0|7 %", message="Hi"))
    assert "Lives in Ghent." in blocks["memory"]
    assert "topics/a.md: A lamp." in blocks["recall"]
    assert server.requests[-1].path == "/api/v1/subjects/auth0%7C7%20%25/recall"
    assert server.requests[-1].json == {"message": "Hi"}


def test_a_numeric_subject_is_refused_with_the_cause(charter):
    with pytest.raises(TypeError, match="must be text"):
        charter.assemble("shop", subject=7)


def test_a_turn_goes_on_without_slow_memory_and_says_so(server):
    with Charter(server.url, "token", memory_timeout=0.02) as charter:
        charter.bundle("shop")
        finished = threading.Event()
        server.answer = lambda _: (finished.wait(), (200, RECALL))[1]
        turn = charter.assemble("shop", subject="ann")
        finished.set()
    assert turn.notes == ("memory-unavailable",)
    assert "memory" not in texts(turn)


def test_facts_come_with_source_and_time_or_say_that_they_could_not(server, charter):
    text = charter.look_up_facts("shop", "fee & tax")
    assert server.requests[0].query == {"q": "fee & tax", "environment": "production"}
    assert all(part in text for part in ("4 euros", "price list", "2027-01-04T10:00:00Z"))
    server.stop()
    assert "could not be fetched" in charter.look_up_facts("shop", "fee")


def test_facts_come_from_the_clients_environment(server):
    with Charter(server.url, "token", environment="staging") as charter:
        charter.look_up_facts("shop", "fee")
        charter.look_up_facts("shop", "fee", environment="canary")
    assert [r.query["environment"] for r in server.requests] == ["staging", "canary"]


def test_a_subjects_files_are_at_hand(server, charter):
    server.answer = lambda request: (200, {"path": request.path})
    assert charter.memory("ann").context() == {"path": "/api/v1/subjects/ann/context"}


def test_the_async_client_assembles_the_same_turn(server, charter):
    async def assemble():
        async with AsyncCharter(server.url, "token", memory_timeout=5) as client:
            return await client.assemble("shop", subject="ann", message="Refund")

    assert asyncio.run(assemble()) == charter.assemble("shop", subject="ann", message="Refund")


def test_importing_the_client_loads_nothing_heavy():
    code = "import sys, charter_client; print({'django', 'numpy', 'httpx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_release_withdrawn_between_the_calls_of_a_turn_does_not_stop_it(server, charter):
    lamp = Rule(key="lamp", body="Unplug it.", priority="P3-EX", layer="L3", triggers=("lamp",))
    server.releases[3], server.live = released(SHOP, lamp, release=3), 3
    first = charter.assemble("shop", message="My lamp smokes.")
    del server.releases[3]
    server.live = 1
    charter.refresh()
    again = charter.assemble("shop", message="My lamp smokes.", release=3, route=first.route)
    assert ("lamp" in first.rules, "lamp" in again.rules) == (True, False)
    assert (again.release, again.notes) == (1, ("release-unavailable",))


FORKS = """
import os, sys
from charter_client import Charter

charter = Charter(sys.argv[1], "token")
charter.look_up_facts("shop", "parent")
if os.fork() == 0:
    charter.look_up_facts("shop", "child")
    os._exit(0)
os.wait()
charter.look_up_facts("shop", "parent")
"""


def test_a_forked_worker_shares_no_connection_and_so_reads_no_reply_of_another(server, monkeypatch):
    monkeypatch.setattr(Handler, "protocol_version", "HTTP/1.1")
    subprocess.run([sys.executable, "-c", FORKS, server.url], check=True)
    before, child, after = (request.port for request in server.requests)
    assert before == after != child


def test_an_unset_token_is_named_as_the_mistake():
    with pytest.raises(ValueError, match="token is empty"):
        Charter("http://127.0.0.1", None)
