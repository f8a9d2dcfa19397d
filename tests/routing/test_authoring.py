import os
import subprocess

import pytest
from django.urls import reverse

from charter_client.starter import starter_packs
from routing.tokens import token_estimator
from rules.releases.publishing import count_tokens
from tests.benchmarks.harness import CHARTER
from tests.routing.shop import ship_shop
from tests.workflow import add, edit

STARTER = "/prompts/support/starter/"


@pytest.fixture
def author(team):
    return team.pages("author")


def cost(pages, change, **assumed):
    return pages.get(reverse("cache-cost", args=[change["id"]]), assumed)


def test_only_the_prefixes_that_a_change_touches_are_lost(flow, author):
    ship_shop(flow)
    change = flow.propose(edit("voice-style", body="Use no Markdown, and no lists."))
    lost = {i.entry_point: i.changed_from for i, _ in cost(author, change).context["rows"]}
    assert lost == {"": None, "phone": "scenarios"}
    page = author.get(reverse("change", args=[change["id"]]))
    assert reverse("cache-cost", args=[change["id"]]) in page.text


def test_a_change_outside_every_prefix_shows_nothing(flow, author):
    ship_shop(flow)
    assert cost(author, flow.propose(edit("refund-window", body="Refund at once."))).text == ""


def test_the_cost_follows_the_assumptions_and_the_operators_table(
    flow, author, tmp_path, monkeypatch
):
    table = tmp_path / "models.toml"
    table.write_text("own = { min_tokens = 1, write = 2, read = 0.5 }")
    monkeypatch.setenv("CHARTER_MODELS_FILE", str(table))
    rule = "Explain every step of the order to the customer. " * 20
    change = flow.propose(add("tone", rule))
    [(impact, added)] = cost(author, change, model="own", price=10, hit_rate=50).context["rows"]
    assert impact.tokens_after == pytest.approx(count_tokens(rule), rel=0.15)
    assert added == impact.tokens_after * (2 + 0.5) / 2 * 10
    assert cost(author, change, price="nan").context["form"].errors.keys() == {"price"}


def test_tokens_are_estimated_at_the_rate_of_the_prompts_own_language(flow):
    flow.ship(add("tone", "Всегда отвечайте вежливо и объясняйте каждый шаг заказа. " * 100))
    text = "Никогда не обещайте клиенту возврат денег, пока не проверите условия заказа."
    assert token_estimator(flow.prompt)(text) == pytest.approx(count_tokens(text), rel=0.2)


def test_the_starter_pack_is_offered_to_authors_of_an_empty_prompt(flow, author, team):
    assert "Choose starter rules" in author.get("/prompts/support/").text
    assert "Choose starter rules" not in team.pages("viewer").get("/prompts/support/").text
    flow.ship(add("tone"))
    assert "Choose starter rules" not in author.get("/prompts/support/").text


def test_the_whole_pack_opens_a_change_that_passes_review(flow, author):
    rules = {rule.key: rule for pack in starter_packs().values() for rule in pack}
    response = author.post(STARTER, {"rules": list(rules)})
    change = flow.prompt.changes.get()
    assert response["Location"] == change.get_absolute_url()
    assert not flow.prompt.catalogue.rules
    flow.merge({"id": change.pk})
    merged = flow.prompt.catalogue.rules
    assert [(r.key, r.body, r.replies) for r in merged] == [
        (r.key, r.body, r.replies) for r in rules.values()
    ]
    assert "already has every starter rule" in author.get(STARTER).text


def test_a_deferred_starter_rule_is_not_shown_as_resident(flow, author):
    assert author.get(STARTER).text.count("sent only for the final answer") == 1


def test_choosing_no_starter_rule_opens_nothing(flow, author):
    assert "Choose at least one rule." in author.post(STARTER, {}).text
    assert not flow.prompt.changes.exists()


def test_a_table_of_models_that_cannot_be_read_stops_the_start(tmp_path):
    env = os.environ | {"CHARTER_MODELS_FILE": str(tmp_path / "absent.toml")}
    result = subprocess.run([CHARTER, "migrate"], env=env, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("CHARTER_MODELS_FILE")
