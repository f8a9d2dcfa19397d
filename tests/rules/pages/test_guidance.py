"""What the pages tell people before they act."""

import pytest
from django.contrib.contenttypes.models import ContentType

from governance.roles import Permission
from governance.slots import Slot
from governance.web.navigation import Link
from rules.models import Change, Prompt
from rules.pages import document
from tests.workflow import Workflow, add, edit, ok, retire

EDITOR = "/prompts/support/edit/rule/?key=tone"


def submit(client, url, **typed):
    """Post the editor's form as a browser would, with some fields altered."""
    shown = {field.name: field.value() or "" for field in client.get(url).context["form"]}
    return client.post(url, shown | {f"initial-{n}": v for n, v in shown.items()} | typed)


@pytest.mark.parametrize(
    ("loss", "said"),
    [
        (retire("privacy"), "privacy is retired."),
        (edit("privacy", priority="P1-CORE"), "privacy is demoted to P1-CORE."),
        (edit("privacy", layer="L3", triggers=["address"]), "no longer sent on every turn."),
    ],
)
def test_a_change_that_takes_away_from_a_safety_rule_says_so(flow, loss, said):
    flow.ship(add("privacy", priority="P0-SEC"))
    assert said in flow.team.pages("viewer").get(flow.propose(loss)["url"]).text


def test_a_blocked_change_names_those_who_can_unblock_it(flow):
    change = flow.propose(add("big", "x" * 9000), by=flow.reviewer)
    text = flow.team.pages("reviewer").get(change["url"]).text
    assert "Who can approve: acme-admin." in text
    assert "Who can grant an exception: acme-admin." in text


def test_the_releases_tab_offers_only_steps_that_can_be_taken(flow):
    def offered():
        text = flow.team.pages("reviewer").get("/prompts/support/releases/").text
        return {step for step in ("Promote to", "Roll back", "keep its edits") if step in text}

    flow.merge(flow.propose(add("tone")))
    assert offered() == {"Promote to"}
    flow.promote(1)
    flow.ship(add("brevity"))
    assert offered() == {"Roll back"}
    ok(flow.reviewer.post(f"{flow.path}/environments/production/rollback", {"reason": "Curt."}))
    assert offered() == {"Roll back", "keep its edits"}
    assert Change.objects.get(state="open").comments.get().text == "Curt."


def test_pages_say_when_there_is_no_embedding_model(flow, monkeypatch):
    monkeypatch.setenv("CHARTER_EMBEDDING_MODEL", "")
    change, viewer = flow.propose(add("tone")), flow.team.pages("viewer")
    assert change["by_words_alone"]
    assert "without the embedding model" in viewer.get(change["url"]).text
    assert "no embedding model" in viewer.get("/").text


def test_in_a_team_an_admin_takes_an_authors_first_import_live_in_one_click(flow):
    text = "Platform one is for trains. " * 300
    form = {"slug": "station", "text": text}
    url = flow.team.pages("author").post("/import/", form)["Location"]
    assert "Go live" not in flow.team.pages("reviewer").get(url).text
    admin = flow.team.pages("admin")
    admin.post(
        f"{url}go_live/", {f.name: f.value() for f in admin.get(url).context["forms"]["go_live"]}
    )
    assert ok(flow.pipeline.get("prompts/station/bundle"))["resident"]["text"] == text
    assert not Change.objects.get().self_approved


def test_going_live_is_refused_to_a_reviewer_who_wrote_the_change(flow):
    change = flow.propose(add("tone"), by=flow.admin)
    response = flow.team.pages("admin").post(f"{change['url']}go_live/", {"revision": 1})
    assert (response.status_code, flow.read(change)["state"]) == (400, "open")


@pytest.mark.parametrize(
    ("typed", "layer"),
    [
        ({"priority": "P0-SEC"}, "L0"),
        ({"priority": "P3-EX", "triggers": "rude"}, "L3"),
        ({"priority": "P3-EX"}, "L1"),
        ({"priority": "P3-EX", "triggers": "rude", "layer": "L1"}, "L1"),
    ],
)
def test_a_new_priority_moves_a_rule_or_the_page_says_why_not(flow, typed, layer):
    flow.ship(add("tone"))
    client = flow.team.pages("author")
    page = client.get(submit(client, EDITOR, **typed)["Location"])
    assert page.context["gate"].after.rules[0].layer == layer
    assert ("still sent on every turn" in page.text) == (layer == "L1")
    assert f"<del>P1-CORE</del> → <ins>{typed['priority']}</ins>" in page.text


def test_a_rule_that_stayed_resident_can_be_told_to_follow_its_priority(flow):
    flow.ship(add("tone", priority="P3-EX", layer="L1"))
    submit(flow.team.pages("author"), EDITOR, layer="", triggers="rude")
    assert Change.objects.get(state="open").edits[0].after.layer == "L3"


def test_ready_replies_are_edited_by_language(flow):
    flow.ship(add("tone", priority="P3-EX", triggers=["help"], replies={"en": "Call us."}))
    client = flow.team.pages("author")
    assert list(submit(client, EDITOR, replies="Ring.").context["form"].errors) == ["replies"]
    submit(client, EDITOR, replies="en: Call us.\r\nNow: 112.\r\npt-BR: Ligue.")
    replies = {"en": "Call us.\nNow: 112.", "pt-BR": "Ligue."}
    assert Change.objects.get(state="open").edits[0].altered == {"replies": replies}


def test_a_fault_in_an_edit_is_shown_beside_its_field(flow):
    rule = {"key": "a b", "body": "Hi.", "priority": "P1-CORE", "phase": "work"}
    response = flow.team.pages("author").post("/prompts/support/edit/rule/", rule)
    assert list(response.context["form"].errors) == ["key"]


def test_other_ways_to_add_rules_are_offered_to_those_who_may_use_them(flow, monkeypatch):
    monkeypatch.setattr(document, "rule_sources", Slot())
    document.rule_sources.add(Link("Borrow rules", "changes", permission=Permission.REVIEW))
    assert "Borrow rules" in flow.team.pages("reviewer").get("/prompts/support/").text
    assert "Borrow rules" not in flow.team.pages("author").get("/prompts/support/").text


def test_the_admin_does_not_redirect_to_another_tenants_prompt(flow, other_team):
    theirs = Workflow(other_team, "unlisted").prompt
    url = f"/admin/r/{ContentType.objects.get_for_model(Prompt).pk}/{theirs.pk}/"
    assert flow.team.pages("admin").get(url).status_code == 404


def test_the_admin_lists_take_only_the_filters_that_they_offer(flow):
    viewer = flow.team.pages("viewer")
    assert viewer.get("/admin/rules/change/?edit_data__icontains=sk-a").status_code == 400
    assert (
        viewer.get("/admin/rules/rule/?active__exact=1&review_on__lt=2030-01-01").status_code == 200
    )


def test_a_link_into_another_of_ones_teams_offers_to_switch_and_return(flow, other_team):
    client = other_team.pages("viewer", "both")
    flow.team.member("viewer", "both")
    url = f"/changes/{flow.propose(add('tone'))['id']}/"
    assert f'name="next" value="{url}"' in client.get(url).text
    switch = f"/team/switch/{flow.team.tenant.pk}"
    assert client.post(switch, {"next": url}, follow=True).context["change"].title == "A change"
    assert client.post(switch, {"next": "//elsewhere.example/"})["Location"] == "/"


def test_importing_in_the_demo_points_to_ones_own_team(team, other_team):
    team.tenant.is_demo = True
    team.tenant.save()
    client = team.pages("admin", "both")
    other_team.member("admin", "both")
    text = client.get("/import/").text
    assert "could not be approved here" in text
    assert 'name="next" value="/import/"' in text


def test_an_import_shows_its_rules_and_keeps_when_the_file_applies(flow):
    change = ok(flow.upload("---\nglobs: *.py\n---\nUse types.\n", "python.mdc"), 201)
    page = flow.team.pages("viewer").get(change["url"])
    assert [card.edit.kind for card in page.context["cards"]] == ["rule"]
    assert Change.objects.get().metadata["globs"] == ["*.py"]


def test_a_new_rule_gets_a_key_that_no_other_has_had_or_is_about_to(flow):
    flow.ship(add("confirm-address"))
    flow.ship(retire("confirm-address"))
    client, url = flow.team.pages("author"), "/prompts/support/edit/rule/"
    typed = {"body": "Confirm the address.", "priority": "P1-CORE", "phase": "work"}
    preview = client.post(url, typed, headers={"HX-Request": "true"})
    assert "<code>confirm-address-2</code>" in preview.text
    keys = [client.post(url, typed, follow=True).context["gate"].edits[0].key for _ in range(2)]
    assert keys == ["confirm-address-2", "confirm-address-3"]


def test_saving_an_old_page_does_not_vouch_for_new_text(flow):
    flow.ship(add("tone"))
    ok(flow.reviewer.patch(f"{flow.path}/rules/tone", {"verification": "effective"}))
    client, url = flow.team.pages("reviewer"), "/prompts/support/rules/tone/"
    shown = {field.name: field.value() for field in client.get(url).context["form"]}
    flow.ship(edit("tone", body="Be curt."))
    typed = {f"initial-{name}": value for name, value in shown.items()} | {
        "review_on": "2099-01-01"
    }
    client.post(url, shown | typed)
    rule = flow.rules()["tone"]
    assert (rule["review_on"], rule["verification"]) == ("2099-01-01", "pending")
