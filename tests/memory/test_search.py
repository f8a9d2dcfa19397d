import pytest
from django.db import connection

from charter_client.embeddings import load_embedder
from memory import upkeep
from memory.models import File
from memory.search import index
from tests.memory.person import Person
from tests.team import Team


def indexed():
    upkeep.index_files(seconds=60)


@pytest.fixture(params=["keyword", "hybrid"])
def method(request):
    if request.param == "hybrid":
        request.getfixturevalue("model")
    return request.param


def test_search_follows_a_file_that_is_edited_grown_and_shrunk(alice, method):
    filler = "".join(f"Owns stamp number {n}\n" for n in range(20))
    alice.put("topics/a.md", "Keeps a tortoise")
    steps = [("Plays the oboe", "oboe", "tortoise"), (filler + "Brews cider", "cider", "oboe")]
    for version, (body, present, absent) in enumerate([*steps, ("Knits", "knit", "cider")], 1):
        indexed()
        alice.put("topics/a.md", body, version=version)
        reply = alice.get("search", q=present).json()
        assert present in reply["results"][0]["snippet"].lower()
        assert (reply["searched"], reply["method"]) == (1, method)
        assert alice.found(absent) == []


@pytest.mark.parametrize(("query", "path"), [("用户", "topics/zh.md"), ("将棋", "topics/ja.md")])
def test_chinese_and_japanese_are_found(alice, method, query, path):
    alice.put("topics/zh.md", "部署前请核对用户权限")
    alice.put("topics/ja.md", "週末は将棋をした")
    alice.put("topics/other.md", "他使用将来的计划")
    indexed()
    assert alice.found(query) == [path]


def test_names_and_aliases_are_searched(alice):
    alice.put("people/Ines.md", "Lives in Porto", aliases=["sister"])
    for query in ("ines", "my sister"):
        assert alice.get("search", q=query).json()["results"][0]["snippet"] == "Lives in Porto"


def test_the_snippet_of_a_very_long_line_shows_the_match(alice):
    alice.put("topics/a.md", "Talks of many things. " * 500 + "Brews cider.")
    assert "Brews cider" in alice.get("search", q="cider").json()["results"][0]["snippet"]


def test_meaning_is_matched_once_vectors_are_made_and_nonsense_finds_nothing(alice, model):
    alice.put("topics/a.md", "Has a beagle puppy")
    alice.put("topics/b.md", "Works in accounting")
    assert alice.get("search", q="dog").json()["unindexed"] == 2
    indexed()
    assert alice.get("search", q="dog").json()["unindexed"] == 0
    assert alice.found("dog") == ["topics/a.md"]
    assert alice.found("volcano eruption") == []


def test_words_that_stand_together_outrank_the_same_words_apart(alice):
    alice.put("topics/a.md", "Runs\nHas a green bicycle and a tea set")
    alice.put("topics/b.md", "Swims\nHas a bicycle and a green tea set")
    assert alice.found("green tea") == ["topics/b.md", "topics/a.md"]


def test_a_new_line_outranks_indexed_ones_before_it_has_a_vector(alice, model):
    alice.put("topics/a.md", "Likes fruit\nDrinks juice with breakfast")
    indexed()
    alice.put("topics/b.md", "Runs\nBrews apple cider")
    assert alice.found("apple cider drink")[0] == "topics/b.md"


def test_an_edit_keeps_the_vectors_of_other_lines_and_drops_its_own(alice, model):
    alice.put("topics/a.md", "Has a beagle puppy\nPlays the violin")
    indexed()
    alice.replace("topics/a.md", "Plays the violin", "Knits")
    assert (alice.found("dog"), alice.found("cello")) == (["topics/a.md"], [])


def test_late_indexing_cannot_touch_a_fresh_file_at_the_same_path(alice, model):
    alice.put("topics/a.md", "Has a beagle puppy")
    queued = File.objects.get()
    alice.delete("topics/a.md")
    alice.put("topics/a.md", "Works in accounting")
    index.embed_some(queued, load_embedder(), 10)
    assert not File.objects.get().vectors


@pytest.mark.skipif(connection.vendor != "sqlite", reason="about SQLite's own flushing")
@pytest.mark.django_db(transaction=True)
def test_only_indexing_commits_without_waiting_for_the_disk(model):
    def level():
        return connection.cursor().execute("PRAGMA synchronous").fetchone()[0]

    def watch(execute, sql, *arguments):
        if sql.startswith("UPDATE"):
            seen.append(level())
        return execute(sql, *arguments)

    Person(Team("acme"), "alice").put("topics/a.md", "Has a beagle puppy")
    before, seen, normal = level(), [], 1
    with connection.execute_wrapper(watch):
        indexed()
    assert (seen, level()) == ([normal], before)


def test_vectors_of_another_model_are_ignored_and_made_again(alice, model):
    alice.put("topics/a.md", "Has a beagle puppy")
    indexed()
    File.objects.update(vector_model="another")
    assert (alice.found("dog"), alice.get("search", q="dog").json()["unindexed"]) == ([], 1)
    upkeep.follow_model_change()
    indexed()
    assert alice.found("dog") == ["topics/a.md"]


@pytest.mark.parametrize("query", [{}, {"q": " "}, {"q": "a" * 2_001}, {"q": "a", "limit": 0}])
def test_a_bad_query_is_a_400(alice, query):
    assert alice.get("search", **query).status_code == 400


def test_a_query_without_words_finds_nothing(alice, method):
    alice.put("topics/a.md", "Plays chess")
    alice.put("topics/empty.md", "")
    indexed()
    assert alice.found("%_*'\"") == []
