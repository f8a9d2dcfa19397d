import pytest
from playwright.sync_api import expect

from tests.rules.evaluation.lab import Lab, ship_rules
from tests.scripted_model import ScriptedModel
from tests.workflow import ok


@pytest.fixture
def lab(live_server, flow, monkeypatch):
    monkeypatch.setenv("CHARTER_EMBEDDING_MODEL", "")
    with ScriptedModel() as model:
        yield Lab(ship_rules(flow), model)


def test_an_ab_verdict_leads_to_retirement(lab, team, open_page):
    lab.cases(35, "cheerful")
    page = open_page(team.pages("author"))
    page.goto("/prompts/support/")
    page.get_by_role("link", name="Evidence").click()
    page.get_by_label("Test cheerful").check()
    page.get_by_role("button", name="A/B test").click()
    expect(page.get_by_text("About 70 calls")).to_be_visible()
    assert lab.model.asked == []

    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("safe to retire", exact=True)).to_be_visible()
    page.get_by_role("link", name="retirement queue").click()
    # The page reloads when its checks end, which would cut the click short.
    expect(page.get_by_role("heading", name="1 rule could go")).to_be_visible()
    expect(page.get_by_text("Duplicates join the queue")).to_be_hidden()
    page.get_by_role("button", name="Propose retirement").click()
    expect(page.get_by_role("heading", name="Retire cheerful")).to_be_visible()
    ok(lab.flow.approve({"id": page.url.split("/")[-2]}))
    page.reload()
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_text("merged", exact=True)).to_be_visible()
    assert list(lab.flow.rules()) == ["signature"]


def test_an_incident_leads_to_its_rule(lab, team, open_page):
    page = open_page(team.pages("author"))
    page.goto("/prompts/support/")
    page.get_by_role("link", name="Incidents").click()
    page.get_by_role("link", name="Open an incident").click()
    page.get_by_label("What went wrong").fill("It signs off in a chat")
    page.get_by_label("fingerprint").fill(lab.flow.bundle()["fingerprint"])
    page.get_by_role("button", name="Open the incident").click()

    page.get_by_label("Message").fill("Where is my order?")
    page.get_by_label("The answer").first.select_option(label="does not contain")
    page.get_by_label("Value").first.fill("Regards")
    page.get_by_role("button", name="Search for the rule").click()
    expect(page.locator("#cause")).to_contain_text("This rule causes it")
    expect(page.locator("#cause")).to_contain_text("approved by acme-reviewer")

    page.get_by_role("button", name="Close the incident").click()
    expect(page.get_by_role("link", name="Kept as a regression test")).to_be_visible()
    page.locator("#cause").get_by_role("link", name="signature").click()
    assert page.url.endswith("/rules/signature/")
