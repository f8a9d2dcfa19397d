from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memory import tasks, upkeep
from memory.models import Access, File, Pass, Tombstone
from tests.memory.person import every_table


@pytest.fixture
def days_pass(monkeypatch):
    def move_on(days):
        then = timezone.now() + timedelta(days=days)
        monkeypatch.setattr(timezone, "now", lambda: then)
        tasks.nightly_upkeep()

    return move_on


def states():
    return dict(File.objects.values_list("path", "state"))


def test_stale_files_are_sorted_into_valid_unconfirmed_and_archived(alice, days_pass):
    for path in ("profile.md", "topics/used.md", "topics/idle.md"):
        alice.put(path, f"About {path}")
    days_pass(170)
    alice.read("topics/used.md")
    days_pass(11)
    assert states()["topics/used.md"] == "valid"
    assert sorted(q["path"] for q in alice.questions()) == ["profile.md", "topics/idle.md"]

    days_pass(31)
    assert (states()["topics/idle.md"], states()["profile.md"]) == (
        "archived",
        "needs-confirmation",
    )
    assert "idle" not in str(alice.recall("idle"))
    assert alice.get("search", q="idle").json()["results"][0]["archived"]
    assert alice.patch("topics/idle.md", append="Is back").json()["state"] == "valid"


@pytest.mark.parametrize(
    ("answer", "body"), [("current", "Runs\nIn Rome today"), ("neither", "Runs")]
)
def test_a_short_lived_line_is_asked_about_once(alice, days_pass, answer, body):
    alice.put("profile.md", "Runs\nIn Rome today")
    days_pass(15)
    [question] = alice.questions()
    assert (question["kind"], question["current"]) == ("confirmation", ["In Rome today"])
    assert alice.post(f"questions/{question['id']}", answer="both").status_code == 400
    alice.post(f"questions/{question['id']}", answer=answer)
    days_pass(40)
    assert (alice.body("profile.md"), alice.questions()) == (body, [])


def test_retention_deletes_old_files_and_versions_in_its_own_tenant(
    alice, bob, other_team, days_pass
):
    upkeep.set_retention(30, actor=alice.team.actor("admin"))
    stranger = type(alice)(other_team, "carol")
    stranger.put("profile.md", "Swims")
    alice.put("profile.md", "Lives in Lyon")
    bob.put("profile.md", "Plays chess")
    days_pass(20)
    alice.replace("profile.md", "Lyon", "Ghent")
    days_pass(11)
    assert not [word for word in ("lyon", "chess", "'bob'") if word in every_table()]
    assert (alice.body("profile.md"), stranger.body("profile.md")) == ("Lives in Ghent", "Swims")
    assert bob.put("profile.md", "Plays chess").json()["version"] == 2


@pytest.mark.skipif(connection.vendor != "sqlite", reason="about SQLite's planner")
def test_an_idle_tick_reads_only_the_indexes_of_waiting_work(db):
    with CaptureQueriesContext(connection) as queries:
        tasks.keep_up()
    with connection.cursor() as cursor:
        plans = [cursor.execute(f"EXPLAIN QUERY PLAN {q['sql']}").fetchone()[-1] for q in queries]
    assert [plan.split()[-1] for plan in plans] == ["to_scrub", "to_index"]


def test_tombstones_passes_and_accesses_expire(alice, days_pass):
    alice.put("profile.md", "Plays chess")
    alice.delete("profile.md")
    alice.link()
    days_pass(29)
    assert [model.objects.count() for model in (Tombstone, Pass, Access)] == [1, 0, 1]
    days_pass(340)
    assert [model.objects.count() for model in (Tombstone, Access)] == [0, 0]
