import logging
import re
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from governance.errors import ConflictError
from governance.logs import JsonFormatter
from governance.models import AuditEvent
from memory import lines, tasks
from memory.erasure import erasing, ledger
from memory.models import File, Subject, Tombstone
from memory.writes import append_text, write_file
from tests.memory.on_disk import b_tree_pages, bytes_in, sqlite_only
from tests.memory.person import Person, every_table
from tests.team import Team


def forget(person, line):
    erasing.forget_lines(person.subject, [lines.key(line)], actor=person.actor)


def test_erasing_one_alice_leaves_the_other_three_whole(team, other_team):
    people = [Person(t, name) for t in (team, other_team) for name in ("alice", "bob")]
    for person in people:
        person.put("profile.md", "Likes tea")
    assert people[0].erase().json() == {"files": 1}
    assert people[0].api.delete("subjects/").status_code == 404
    assert [person.paths() for person in people] == [[], *[["profile.md"]] * 3]
    assert people[2].put("topics/tea.md", "Likes tea").status_code == 201


def test_erasing_counts_every_file_and_leaves_none(alice):
    alice.put("profile.md", "Likes tea")
    like = File.objects.values("subject_id", "version", "updated_at", "used_on", "review_on").get()
    File.objects.bulk_create(
        File(key=f"topics/{n}.md", state="archived" if n % 3 else "valid", **like)
        for n in range(1_049)
    )
    assert alice.erase().json() == {"files": 1_050}
    assert (File.objects.count(), File.history.count()) == (0, 0)
    event = AuditEvent.objects.get(action="subject.erased")
    assert (event.target, event.details) == (str(Subject.objects.get()), {"files": 1_050})


@pytest.mark.django_db(transaction=True)
def test_no_marker_is_left_in_any_table_file_or_log(settings, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    caplog.handler.setFormatter(JsonFormatter())
    person = Person(Team("acme"), "zqmark-id")
    person.put("people/zqmark-path.md", "zqmark old", aliases=["zqmark-alias"], source="zqmark app")
    person.put("people/zqmark-path.md", "zqmark body", version=1, summary="zqmark summary")
    assert person.put("people/zqmark-path.md", "zqmark conflict", version=1).status_code == 409
    assert "zqmark" in person.recall("zqmark")["snapshot"]
    person.pages().post("/me/", {"q": "zqmark"})
    person.team.pages("admin").post("/memory/export", {"subject": "zqmark-id", "reason": "zqmark"})
    assert "zqmark" in every_table()
    if connection.vendor == "sqlite":
        assert b"zqmark" not in b_tree_pages()

    person.erase()
    assert person.paths() == []
    assert person.put("profile.md", "zqmark body").status_code == 409
    assert "zqmark" not in every_table() + caplog.text
    assert b"zqmark" not in bytes_in(settings.DATA_DIR, tmp_path)


@sqlite_only
@pytest.mark.django_db(transaction=True)
def test_rows_that_sqlite_moved_between_pages_leave_no_copy(settings):
    actor = Person(Team("acme"), "any").actor
    for n in range(60):
        write_file(f"zq{n % 6}x", f"topics/zq{n % 6}x{n}.md", f"zq{n % 6}x", actor=actor)
        early = n // 2
        path = f"topics/zq{early % 6}x{early}.md"
        append_text(f"zq{early % 6}x", path, "word " * (n * 37 % 60 + 1), actor=actor)
    assert b"memory.written" in b_tree_pages()
    assert not re.search(rb"zq\dx|word word", b_tree_pages())
    for n in range(5):
        erasing.erase_subject(f"zq{n}x", actor=actor)
        assert f"zq{n}x".encode() not in bytes_in(settings.DATA_DIR)


@sqlite_only
@pytest.mark.django_db(transaction=True)
def test_a_reader_that_holds_the_log_only_delays_the_scrub(settings, monkeypatch):
    monkeypatch.setattr("governance.backups.database.READER_WAIT_MS", 1)
    alice = Person(Team("acme"), "alice")
    alice.put("profile.md", "zqheld")
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM memory_file")
        assert alice.erase().status_code == 200
        assert Subject.objects.get().scrub_due
    tasks.keep_up()
    assert not Subject.objects.get().scrub_due
    assert b"zqheld" not in bytes_in(settings.DATA_DIR)


def test_late_work_on_a_deleted_file_is_refused_and_a_fresh_file_works(alice):
    old = alice.put("topics/a.md", "# Games\nPlays chess").json()["version"]
    assert alice.delete("topics/a.md").status_code == 204
    assert alice.put("topics/a.md", "Plays bridge", version=old).status_code == 409
    assert alice.patch("topics/a.md", append="Plays bridge").status_code == 404
    assert alice.put("topics/a.md", "# Games\nPlays go").json()["version"] > old
    assert alice.put("topics/a.md", "Plays bridge", version=old).status_code == 409
    assert alice.body("topics/a.md") == "# Games\nPlays go"
    assert "chess" not in every_table()


def test_deleted_lines_cannot_be_written_back_for_thirty_days(alice):
    alice.put("topics/a.md", "Plays chess")
    alice.delete("topics/a.md")
    refused = alice.put("topics/b.md", "Runs\n- plays  CHESS.")
    assert (refused.status_code, refused.json()["lines"]) == (409, ["- plays  CHESS."])
    assert alice.put("topics/b.md", "Runs", summary="Plays chess").status_code == 409
    Tombstone.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert alice.put("topics/b.md", "Plays chess").status_code == 201


def test_a_forgotten_line_leaves_every_file_version_label_and_question(alice):
    alice.put(
        "profile.md", "Has asthma\nRuns\nLikes tea", summary="Asthma", aliases=["asthma", "me"]
    )
    alice.replace("profile.md", "Has asthma", "Has mild asthma")
    alice.replace("profile.md", "tea", "coffee")
    alice.put("topics/asthma.md", "# Asthma\nHas mild asthma")
    alice.clash("topics/health.md", "Is well", "Is fit", "Has mild asthma")
    alice.recall()

    forget(alice, "Has mild asthma")
    assert "asthma" not in every_table()
    file = alice.read("profile.md")
    assert (file["body"], file["aliases"]) == ("Runs\nLikes coffee", ["me"])
    assert "Likes tea" in alice.get("history/profile.md").text


@pytest.mark.parametrize(
    "erase",
    [Person.erase, lambda p: p.delete("topics/a.md"), lambda p: forget(p, "Plays chess")],
    ids=["subject", "file", "line"],
)
def test_an_erasure_is_applied_again_after_a_restore(alice, bob, erase):
    for person in (alice, bob):
        person.put("topics/a.md", "Plays chess\nRuns")
    backup = transaction.savepoint()
    erase(alice)
    transaction.savepoint_rollback(backup)
    assert alice.found("chess") == ["topics/a.md"]

    assert erasing.reapply_erasures() == 1
    assert (alice.found("chess"), bob.found("chess")) == ([], ["topics/a.md"])
    assert alice.put("topics/b.md", "Plays chess").status_code == 409


def test_a_restore_keeps_what_was_learned_after_the_erasure(alice):
    assert erasing.reapply_erasures() == 0
    alice.put("profile.md", "Plays chess")
    alice.erase()
    alice.put("profile.md", "Plays go")
    assert erasing.reapply_erasures() == 0
    assert alice.body("profile.md") == "Plays go"


def test_an_empty_ledger_entry_is_passed_over_and_a_damaged_one_is_named(alice, tmp_path):
    alice.put("profile.md", "Plays chess")
    alice.erase()
    stray = tmp_path / "records" / ledger.FOLDER / "stray.json"
    stray.touch()
    assert len(ledger.entries()) == 1
    stray.write_text('{"tenant": 1')
    with pytest.raises(ConflictError, match=stray.name):
        ledger.entries()


@pytest.mark.parametrize(
    "erase",
    [Person.erase, lambda p: p.delete("profile.md"), lambda p: p.pages().post("/me/erase")],
    ids=["subject", "file", "page"],
)
def test_an_erasure_that_the_ledger_cannot_take_is_refused_until_it_can(alice, tmp_path, erase):
    alice.put("profile.md", "Plays chess")
    (tmp_path / "records").mkdir()
    obstacle = tmp_path / "records" / ledger.FOLDER
    obstacle.touch()
    reply = erase(alice)
    assert (reply.status_code, "Nothing was erased" in reply.text) == (503, True)
    assert alice.paths() == ["profile.md"]

    obstacle.unlink()
    assert erase(alice).status_code < 300
    assert (alice.paths(), len(ledger.entries())) == ([], 1)
