from functools import partial

import pytest

from memory.merging import merge
from memory.writes import append_text
from tests.memory.person import Person
from tests.team import Team, at_once


@pytest.mark.parametrize(
    ("versions", "incoming", "merged"),
    [
        (["a\n", "a\nb\n"], "a\nc\n", "a\nb\nc\n"),
        (["a\nb", "A2\nb"], "a\nB2", "A2\nB2"),
        (["a", "a\nb"], "A2", "A2\nb"),
        (["a\nb", "b"], "a\nb\nc", "b\nc"),
        (["a\nb\nc", "b\nc"], "b\nc\na", "b\nc"),
        (["a", "a\nb", "a"], "a\nb", "a"),
        (["a\nb", "a", "a\nb"], "a", "a\nb"),
        (["a\nb", "x\na\nb"], "a\nb\nx", "x\na\nb"),
    ],
    ids=[
        "both append",
        "neighbours edited",
        "edit beside an append",
        "a removal stands",
        "moving does not revive",
        "a replay does not revive",
        "a replay does not remove again",
        "the same line twice",
    ],
)
def test_merging(versions, incoming, merged):
    assert merge(versions, incoming) == (merged, [])


def test_a_stale_write_merges(alice):
    reply = alice.clash("profile.md", "Likes tea\n", "Likes tea\nHas a cat\n", "Likes tea\nRuns\n")
    assert (reply.status_code, reply.json()["outcome"]) == (200, "merged")
    assert alice.body("profile.md") == "Likes tea\nHas a cat\nRuns\n"


@pytest.mark.parametrize(
    ("answer", "kept"),
    [
        ("current", ["Lives in Ghent"]),
        ("proposed", ["Lives in Oslo"]),
        ("both", ["Lives in Ghent", "Lives in Oslo"]),
        ("neither", []),
    ],
)
def test_a_clash_waits_for_the_subject(alice, answer, kept):
    base, first, second = (f"Runs\nLives in {city}" for city in ("Lyon", "Ghent", "Oslo"))
    assert alice.clash("profile.md", base, first, second).status_code == 409
    assert alice.put("profile.md", second, version=1).status_code == 409
    [question] = alice.questions()
    assert (question["current"], question["proposed"]) == (["Lives in Ghent"], ["Lives in Oslo"])

    assert alice.post(f"questions/{question['id']}", answer=answer).status_code == 204
    assert alice.body("profile.md").splitlines() == ["Runs", *kept]
    assert alice.questions() == []


def test_a_question_follows_a_correction_of_its_line(alice):
    alice.clash("profile.md", "Lives in Lyon", "Lives in Ghent", "Lives in Oslo")
    alice.replace("profile.md", "Ghent", "Porto\nRuns")
    [question] = alice.questions()
    assert question["current"] == ["Lives in Porto"]
    alice.post(f"questions/{question['id']}", answer="proposed")
    assert alice.body("profile.md") == "Runs\nLives in Oslo"


def test_a_write_of_the_waiting_lines_in_place_of_the_others_settles_the_question(alice):
    alice.clash("profile.md", "Lives in Lyon", "Lives in Ghent", "Lives in Oslo")
    alice.replace("profile.md", "Ghent", "Oslo")
    assert alice.questions() == []


def test_an_answer_leaves_the_same_words_about_someone_else(alice):
    alice.put("people/Ines.md", "Lives in Ghent")
    alice.clash("people/Tom.md", "Lives in Lyon\nRuns", "Lives in Ghent\nRuns", "Is in Oslo\nRuns")
    alice.post(f"questions/{alice.questions()[0]['id']}", answer="neither")
    assert (alice.body("people/Ines.md"), alice.body("people/Tom.md")) == ("Lives in Ghent", "Runs")
    assert "Lives in" not in alice.get("history/people/Tom.md").text


def test_the_rest_of_a_clashing_write_is_saved(alice):
    alice.clash("profile.md", "In Lyon\nRuns", "In Ghent\nRuns", "In Oslo\nRuns\nSwims")
    assert alice.body("profile.md") == "In Ghent\nRuns\nSwims"


def test_a_version_that_never_was_is_refused(alice):
    alice.put("profile.md", "Likes tea")
    assert alice.put("profile.md", "Likes coffee", version=7).status_code == 409
    assert alice.body("profile.md") == "Likes tea"


@pytest.mark.django_db(transaction=True)
def test_eight_writers_append_25_lines_each():
    alice = Person(Team("acme"), "alice")
    alice.put("topics/log.md", "")
    expected = [[f"Writer {w} line {n}" for n in range(25)] for w in range(8)]

    def append(own):
        for line in own:
            append_text("alice", "topics/log.md", line, actor=alice.actor)

    at_once([partial(append, own) for own in expected])
    held = alice.body("topics/log.md").splitlines()
    assert sorted(held) == sorted(line for own in expected for line in own)


@pytest.mark.django_db(transaction=True)
def test_of_two_creations_at_once_one_wins():
    team = Team("acme")
    bodies = ["Likes tea", "Likes coffee"]
    replies = at_once([partial(Person(team, "alice").put, "profile.md", body) for body in bodies])
    statuses = [reply.status_code for reply in replies]
    assert sorted(statuses) == [201, 409]
    assert Person(team, "alice").body("profile.md") == bodies[statuses.index(201)]


def test_a_stale_write_keeps_labels_that_another_writer_changed(alice):
    alice.put("people/Ines.md", "Runs", summary="Old", aliases=["sis", "Nes"])
    alice.put("people/Ines.md", "Runs", version=1, summary="New", aliases=["sis", "Nes", "doc"])
    file = alice.put(
        "people/Ines.md", "Runs", version=1, summary="Old", aliases=["sis", "I"]
    ).json()
    assert (file["summary"], file["aliases"]) == ("New", ["sis", "doc", "I"])
