import re

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from rules.models import Change, Release, Rule
from rules.pages.word_diff import word_diff
from tests.workflow import Workflow, add, edit

HOSTILE = "<script>alert(1)</script>"


def pages_of(flow, change):
    base = f"/prompts/{flow.slug}/"
    paths = ["", "changes/", "releases/", "releases/1/", "releases/1/promote/", "rules/r0/"]
    return ["/", f"/changes/{change['id']}/", *(base + path for path in paths)]


def test_the_number_of_queries_does_not_grow_with_the_rules(team, other_team):
    def counts(team, size):
        flow, client = Workflow(team), team.pages("admin")
        flow.ship(*(add(f"r{n}", f"Gate {n}.") for n in range(size)))
        change = flow.propose(*(edit(f"r{n}", body=f"Door {n}.") for n in range(size)))
        for url in pages_of(flow, change):
            client.get(url)
            with CaptureQueriesContext(connection) as queries:
                assert client.get(url).status_code == 200
            yield len(queries)

    assert list(counts(team, 2)) == list(counts(other_team, 40))


def test_what_users_write_stays_text(flow):
    flow.ship(add("r0", f"# {HOSTILE}", title=HOSTILE))
    change = flow.propose(edit("r0", body=f"{HOSTILE} {HOSTILE}"), answers={"necessity": HOSTILE})
    flow.act(flow.author, change, "comments", text=HOSTILE)
    for url in pages_of(flow, change):
        assert HOSTILE not in flow.team.pages("admin").get(url).text


def test_a_secret_is_masked_on_the_change_page(flow):
    change = flow.propose(add("db", "Use postgres://app:Zq8vT3xw9Lk2Pm@db/orders"))
    text = flow.team.pages("viewer").get(f"/changes/{change['id']}/").text
    assert "postgres://" in text
    assert "Zq8vT3xw9Lk2Pm" not in text


@pytest.mark.parametrize(
    ("query", "shown"), [("q=PARCEL", ["post"]), ("layer=L1", ["tone"]), ("status=retired", [])]
)
def test_the_document_is_searched_and_filtered(flow, query, shown):
    flow.ship(add("tone"), add("post", "Trace the parcel.", "P3-EX", triggers=["parcel"]))
    page = flow.team.pages("viewer").get(f"/prompts/support/?{query}").context["page"]
    assert [rule.key for rule in page] == shown


def test_the_editor_proposes_only_what_was_altered(flow):
    flow.ship(add("tone", "One.\nTwo."))
    client, url = flow.team.pages("author"), "/prompts/support/edit/rule/?key=tone"
    form = client.get(url).context["form"]
    shown = {field.name: (field.value() or "").replace("\n", "\r\n") for field in form}
    flow.ship(edit("tone", body="Merged meanwhile."))
    client.post(url, shown | {f"initial-{n}": v for n, v in shown.items()} | {"title": "Tone"})
    assert Change.objects.get(state="open").edits[0].altered == {"title": "Tone"}


def test_the_editor_extends_an_open_change(flow):
    change = flow.propose(add("tone"))
    rule = {"key": "brevity", "body": "Be short.", "priority": "P1-CORE", "phase": "work"}
    flow.team.pages("author").post("/prompts/support/edit/rule/", rule | {"change": change["id"]})
    assert [e["rule"]["key"] for e in flow.read(change)["edits"]] == ["tone", "brevity"]


def test_a_refused_form_names_the_field_and_keeps_what_was_typed(flow):
    flow.ship(add("tone"))
    rule = {"key": "tone", "body": "Hard-won words.", "priority": "P1-CORE", "phase": "work"}
    response = flow.team.pages("author").post("/prompts/support/edit/rule/", rule)
    assert list(response.context["form"].errors) == ["key"]
    assert "Hard-won words." in response.text


def test_a_verdict_on_an_old_revision_is_refused_and_its_note_kept(flow):
    change = flow.propose(add("tone"))
    flow.author.patch(f"changes/{change['id']}", {"edits": [add("other")]})
    verdict = {"revision": 1, "text": "A long thought."}
    response = flow.team.pages("reviewer").post(f"/changes/{change['id']}/object/", verdict)
    assert "now at revision 2" in response.text
    assert "A long thought." in response.text


def test_restoring_a_version_opens_a_change(flow):
    flow.ship(add("tone", "Be kind."))
    flow.ship(edit("tone", body="Be curt."))
    version = Rule.history.earliest("history_id").pk
    flow.team.pages("author").post(f"/prompts/support/rules/tone/restore/{version}/")
    assert Change.objects.get(state="open").edits[0].altered == {"body": "Be kind."}
    assert flow.bundle()["resident"]["text"] == "Be curt."


def test_a_superuser_has_no_side_door_in_the_admin(flow):
    flow.ship(add("tone", "Be kind."))
    client, rule = flow.team.pages("admin"), Rule.objects.get()
    User.objects.update(is_superuser=True, is_staff=True)
    client.post(f"/admin/rules/rule/{rule.pk}/change/", {"body": "Be rude."})
    client.post(f"/admin/rules/rule/{rule.pk}/delete/", {"post": "yes"})
    bulk = {"action": "delete_selected", "_selected_action": rule.pk, "post": "yes"}
    client.post("/admin/rules/rule/", bulk)
    assert (Rule.objects.get().body, Release.objects.count()) == ("Be kind.", 1)


def test_the_admin_lists_and_filters_show_nothing_of_another_tenant(flow, other_team):
    Workflow(other_team, "unlisted").ship(add("hidden"))
    flow.ship(add("tone"))
    for model in ("prompt", "rule", "change"):
        text = flow.team.pages("admin").get(f"/admin/rules/{model}/").text
        assert "support" in text
        assert not any(word in text for word in ("unlisted", "globex"))


def test_the_diff_marks_words():
    assert word_diff("Be very kind.", "Be so kind.") == "Be <del>very </del><ins>so </ins>kind."


@given(st.text("ab 語\n"), st.text("ab 語\n"))
def test_the_diff_holds_both_texts_whole(before, after):
    def without(tag, html):
        return re.sub(rf"<{tag}>[^<]*</{tag}>|</?\w+>", "", html)

    html = word_diff(before, after)
    assert (without("ins", html), without("del", html)) == (before, after)
