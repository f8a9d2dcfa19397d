import unicodedata

import pytest

from memory import admission, store
from memory.erasure.columns import checksum
from memory.models import File, Subject
from tests.memory.person import Person


def test_a_file_reads_back_with_its_labels_and_a_derived_summary(alice):
    created = alice.put(
        "people/Ines.md", "# Ines\n- Is my sister\n", aliases=["sis"], source="chat"
    )
    assert created.status_code == 201
    file = alice.read("people/Ines.md")
    assert (file["body"], file["version"]) == ("# Ines\n- Is my sister\n", 1)
    assert (file["summary"], file["aliases"], file["source"]) == ("Is my sister", ["sis"], "chat")


def test_windows_line_ends_and_a_bom_give_the_same_file(alice):
    alice.put("profile.md", "\ufeffLikes tea\r\nHas a cat\r\n")
    assert alice.body("profile.md") == "Likes tea\nHas a cat\n"


@pytest.mark.parametrize(
    "path", ["notes.md", "people-old/a.md", "people/a/b.md", "people/a.txt", "people/.md", "people"]
)
def test_a_path_outside_the_five_types_is_refused_with_the_layout(alice, path):
    reply = alice.put(path, "Likes tea")
    assert reply.status_code == 400
    assert "people/NAME.md" in reply.json()["detail"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Alice", "alice"),
        (unicodedata.normalize("NFC", "José"), unicodedata.normalize("NFD", "JOSÉ")),
    ],
)
def test_spellings_of_one_name_are_one_file(alice, first, second):
    alice.put(f"people/{first}.md", "Likes tea")
    reply = alice.put(f"people/{second}.md", "Likes coffee")
    assert reply.status_code == 409
    assert f"people/{first}.md" in reply.json()["detail"]
    assert alice.body(f"people/{second}.md") == "Likes tea"


def test_subjects_with_similar_ids_are_kept_apart(team):
    names = ["john_doe", "john-doe", "John_doe", "%", "auth0|7", "a b?#"]
    people = [Person(team, name) for name in names]
    for n, person in enumerate(people):
        person.put(f"topics/t{n}.md", "Plays chess")
    assert people[3].erase().json()["files"] == 1
    for n, person in enumerate(people):
        assert person.paths() == person.found("chess") == [f"topics/t{n}.md"] * (n != 3)


def test_a_folder_narrows_lists_and_searches_exactly(alice):
    for path in ("people/old.md", "topics/people.md", "topics/people-old.md"):
        alice.put(path, "Plays chess")
    assert (
        alice.paths(folder="people") == alice.found("chess", folder="people") == ["people/old.md"]
    )
    assert alice.paths(folder="people-old") == alice.paths(folder="peo%") == []
    assert alice.delete("people").status_code == 404


@pytest.mark.parametrize("name", ["x" * 201, "..", "a\tb"])
def test_a_bad_subject_id_is_refused(team, name):
    assert Person(team, name).put("profile.md", "Likes tea").status_code == 400


def test_another_subject_gets_nothing_by_any_route(alice, bob):
    alice.clash("topics/x.md", "Owns a zebra", "Owns a zebra calf", "Owns a zebra herd")
    bob.put("profile.md", "Likes tea")
    for route in ("files", "history"):
        assert bob.get(f"{route}/topics/x.md").json() == bob.get(f"{route}/topics/no.md").json()
    question = alice.questions()[0]["id"]
    assert bob.post(f"questions/{question}", answer="both").status_code == 404
    pages = bob.pages()
    replies = [bob.get(route, q="zebra") for route in ("files", "context", "search", "questions")]
    replies += [bob.post("recall", message="zebra"), pages.post("/me/download")]
    replies += [pages.get("/me/"), pages.get("/me/history"), pages.post("/me/", {"q": "owns"})]
    assert [(r.status_code, b"zebra" in r.content) for r in replies] == [(200, False)] * 9


def test_a_token_that_is_denied_memory_cannot_use_it(team):
    assert team.api("agent", memory=False).get("subjects/alice/context").status_code == 403


@pytest.mark.parametrize("new", ["Ghent", "Lyon, France"])
def test_a_correction_replaces_and_its_retry_adds_nothing(alice, new):
    alice.put("profile.md", "Lives in Lyon\n")
    replies = [alice.replace("profile.md", "Lyon", new).json() for _ in range(2)]
    assert [(r["outcome"], r["version"]) for r in replies] == [("updated", 2), ("unchanged", 2)]
    assert alice.body("profile.md") == f"Lives in {new}\n"


def test_retried_puts_and_appends_add_nothing(alice):
    alice.put("profile.md", "Lives in Lyon\n")
    for _ in range(2):
        assert alice.put("profile.md", "Lives in Ghent\n", version=1).status_code == 200
        assert alice.patch("profile.md", append="Has a cat").status_code == 200
    file = alice.read("profile.md")
    assert (file["body"], file["version"]) == ("Lives in Ghent\nHas a cat\n", 3)


@pytest.mark.parametrize(("again", "identical"), [("Likes tea", True), ("Likes gin", False)])
def test_a_second_create_conflicts_and_says_whether_it_was_a_retry(alice, again, identical):
    alice.put("profile.md", "Likes tea")
    reply = alice.put("profile.md", again)
    assert (reply.status_code, reply.json()["identical"]) == (409, identical)
    assert alice.read("profile.md")["version"] == 1


@pytest.mark.parametrize(
    ("text", "added"), [("- likes tea.\nRuns", "Runs\n"), ("🏳️‍🌈", "🏳️‍🌈\n"), (" \n", "")]
)
def test_an_append_adds_exactly_what_is_new(alice, text, added):
    alice.put("profile.md", "Likes tea\n")
    for _ in range(2):
        assert alice.patch("profile.md", append=text).json()["body"] == f"Likes tea\n{added}"


@pytest.mark.parametrize(("old", "code"), [("Likes", "ambiguous"), ("Hates", "no-match")])
def test_a_replacement_needs_exactly_one_match(alice, old, code):
    alice.put("profile.md", "Likes tea\nLikes cats")
    reply = alice.replace("profile.md", old, "tea")
    assert (reply.status_code, reply.json()["code"]) == (409, code)


def test_a_given_summary_gives_way_when_it_repeats_corrected_text(alice):
    alice.put("profile.md", "Lives in Lyon\nHas a cat", summary="Lyon resident")
    assert alice.replace("profile.md", "cat", "dog").json()["summary"] == "Lyon resident"
    assert alice.replace("profile.md", "Lyon", "Ghent").json()["summary"] == "Lives in Ghent"


def test_history_lists_the_latest_versions(alice, monkeypatch):
    monkeypatch.setattr(store, "KEPT_VERSIONS", 2)
    alice.put("profile.md", "One")
    alice.patch("profile.md", append="Two")
    alice.patch("profile.md", insert={"line": 0, "text": "Zero"})
    versions = alice.get("history/profile.md").json()["results"]
    assert [(v["version"], v["body"]) for v in versions] == [
        (3, "Zero\nOne\nTwo\n"),
        (2, "One\nTwo"),
    ]
    assert alice.put("profile.md", "One\nLate", version=1).json()["code"] == "unknown-version"


def test_a_rename_keeps_the_text_and_overwrites_nothing(alice):
    alice.put("topics/a.md", "Plays chess")
    alice.put("topics/b.md", "Plays go")
    assert alice.patch("topics/a.md", rename="topics/B.md").status_code == 409
    assert alice.patch("topics/a.md", rename="areas/c.md").json()["body"] == "Plays chess"
    assert alice.put("topics/a.md", "Plays bridge").json()["version"] > 1


def test_a_rename_keeps_the_history_when_versions_leap(alice):
    alice.put("topics/a.md", "Plays chess")
    Subject.objects.update(spent_version=1_000)
    alice.patch("topics/a.md", rename="topics/b.md")
    versions = alice.get("history/topics/b.md").json()["results"]
    assert [version["version"] for version in versions] == [1_001, 1]


def test_ids_and_paths_with_the_same_checksum_stay_apart(team):
    seen = {}
    pair = next(
        (other, name)
        for name in (f"n{number}" for number in range(100_000, 200_000))
        if (other := seen.setdefault(checksum(name), name)) != name
    )
    files = [(Person(team, who), f"topics/{name}.md") for who in pair for name in pair]
    for person, path in files:
        person.put(path, f"{person.name} in {path}")
    assert len(set(File.objects.values_list("subject__checksum", "checksum"))) == 1
    assert [person.body(path) for person, path in files] == [
        f"{person.name} in {path}" for person, path in files
    ]


def test_limits_are_stated_when_they_refuse(alice, monkeypatch):
    monkeypatch.setattr(store, "MAX_FILES", 2)
    assert "100 KB" in alice.put("profile.md", "é" * admission.MAX_BYTES).json()["detail"]
    alice.put("profile.md", "word " * 20_000)
    assert alice.patch("profile.md", append="more " * 1_000).status_code == 413
    alice.put("topics/a.md", "Plays chess")
    assert "2 files at most" in alice.put("topics/b.md", "Plays go").json()["detail"]
    monkeypatch.setattr(store, "MAX_SUBJECT_BYTES", 100)
    assert alice.patch("topics/a.md", append="Plays go").status_code == 413
    assert alice.replace("topics/a.md", "chess", "go").status_code == 200


@pytest.mark.parametrize("edit", [{}, {"append": "a", "rename": "topics/b.md"}, {"replace": "a"}])
def test_a_malformed_edit_is_a_400(alice, edit):
    alice.put("profile.md", "Likes tea")
    assert alice.patch("profile.md", **edit).status_code == 400


@pytest.mark.parametrize(
    ("line", "relation"),
    [
        ("Ines is allergic to peanuts.", "repeated"),
        ("Ines is not allergic to peanuts", "contradicted"),
        ("Ines lives in Oslo", "contradicted"),
    ],
)
def test_a_fact_in_two_files_is_pointed_out_with_its_home(alice, line, relation):
    alice.put("people/Ines.md", "- Is allergic to peanuts\n- Lives in Porto")
    reply = alice.put("profile.md", line).json()
    assert [(o["relation"], o["home"]) for o in reply["overlaps"]] == [(relation, "people/Ines.md")]
    assert "[[people/Ines.md]]" in reply["notes"][0]


def test_facts_about_different_people_and_projects_do_not_overlap(alice):
    writes = {
        "people/Ines.md": "Lives in Porto",
        "people/Tom.md": "Lives in Oslo",
        "profile.md": "Lives in Ghent",
        "areas/roof.md": "Deadline: May",
        "areas/garden.md": "Deadline: June",
    }
    assert [alice.put(*write).json()["overlaps"] for write in writes.items()] == [[]] * 5


def test_a_file_sent_back_whole_does_not_keep_a_summary_of_its_old_text(alice):
    alice.put("profile.md", "Lives in Lyon")
    sent = alice.read("profile.md") | {"body": "Lives in Ghent"}
    assert (
        alice.api.put(f"{alice.url}/files/profile.md", sent).json()["summary"] == "Lives in Ghent"
    )
