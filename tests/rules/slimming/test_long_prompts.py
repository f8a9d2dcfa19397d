import re

from rules.slimming import triage_page, workbench
from tests.rules.slimming.library import TARGET, TEXT
from tests.workflow import ok


def test_the_workbench_shows_each_rule_on_exactly_one_page(flow, team, monkeypatch):
    flow.ship_text(TEXT)
    change = ok(flow.author.post(f"{flow.path}/slim", {"target": TARGET}), 201)
    keys = list(flow.rules())
    monkeypatch.setattr(workbench, "RULES_A_PAGE", len(keys) - 1)
    browser = team.pages("viewer")
    shown = [browser.get(f"/workbench/{change['id']}/", {"page": n}).context for n in (1, 2)]
    found = [rule.key for page in shown for group in page["groups"] for rule in group["rules"]]
    assert sorted(found) == sorted(keys)


def test_a_later_page_of_triage_hands_over_only_its_own_rules(flow, team, monkeypatch):
    flow.ship_text(TEXT)
    *others, last = flow.rules()
    monkeypatch.setattr(triage_page, "RULES_A_PAGE", len(others))
    browser, url = team.pages("author"), f"/prompts/{flow.slug}/triage/?page=2"
    reviewer = str(team.member("reviewer"))
    page = browser.get(url).text
    assert re.findall(r'<select name="(owner-[^"]+)"', page) == [f"owner-{last}"]
    assert f'<option value="{reviewer}">' in page
    browser.post(url, {f"owner-{last}": reviewer})
    assert [key for key, rule in flow.rules().items() if rule["owner"] == reviewer] == [last]
