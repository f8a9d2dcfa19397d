import pytest
from django.urls import reverse

from tests.routing.shop import declare, ship_shop
from tests.workflow import add, ok

URL = "/prompts/support/playground/"


@pytest.fixture
def author(team):
    return team.pages("author")


def test_an_empty_prompt_says_how_to_get_something_to_try(flow, author):
    assert "nothing to try yet" in author.get(URL).text


def test_it_shows_the_turn_that_the_api_assembles(flow, author):
    ship_shop(flow)
    asked = {"message": "TRK12 is <b>", "entry_point": "phone", "sources": ["crm"]}
    asked |= {"phase": "answer", "api": "gemini", "model": "gemini-4"}
    page = author.post(URL, asked)
    assert page.context["turn"].to_data() == ok(flow.author.post(f"{flow.path}/assemble", asked))
    assert "the entry point is phone" in page.text
    assert "is <b>" not in page.text


def test_blocks_stand_between_the_caches_boundaries(flow, author):
    ship_shop(flow, add("long", "Explain every step of the order to the customer. " * 60))
    page = author.post(URL, {"message": "TRK12 train", "memory": "sample", "model": "claude"})
    names = [[part.name for part in stretch.parts] for stretch in page.context["stretches"]]
    assert names == [["tools", "core"], ["memory"], ["message"], ["matched", "recall"]]
    assert page.text.count("Cacheable up to here") == 3
    assert "Too short to cache" in author.post(URL, {"model": "claude-haiku-4-5"}).text


def test_an_open_change_can_be_tried_with_its_secrets_hidden(flow, author):
    flow.ship(add("tone"))
    secret = "ghp_" + "u8Jz2kQ7vXw4NbR9tYc3LmP6sDf1GhA5eKo0"
    change = flow.propose(
        add("greeting", f"Greet {{{{name}}}}. Use {secret}."), declare(variables=["name"])
    )
    version = {"version": f"change-{change['id']}"}
    assert "Greet" not in author.get(URL).text
    assert "Greet {{name}}." in author.get(URL, version).text
    page = author.post(URL, version | {"variable-name": "Ana"})
    assert "Greet Ana." in page.text
    assert secret not in page.text


def test_phase_is_offered_only_where_a_rule_waits_for_the_answer(flow, author):
    flow.ship(add("tone"))
    assert "Phase" not in author.get(URL).text
    flow.ship(add("sign-off", phase="answer"))
    form = author.get(URL).context["form"]
    assert (form.folded_fields[0].name, form.is_unusual) == ("phase", False)
    assert author.post(URL, {"phase": "answer"}).context["form"].is_unusual


def test_a_version_that_is_gone_keeps_what_was_typed(flow, author):
    flow.ship(add("tone"))
    page = author.post(URL, {"version": "change-0", "message": "Where is my parcel?"})
    assert "no longer available" in page.text
    assert "Where is my parcel?" in page.text


def test_an_author_saves_a_sample_with_the_rules_that_it_loaded(flow, author, team):
    ship_shop(flow)
    asked = {"message": "It is swollen", "entry_point": "phone", "save": "sample"}
    assert "may not" in team.pages("viewer").post(URL, asked).text
    assert "may not be blank" in author.post(URL, asked | {"message": ""}).text
    assert "Saved as a sample" in author.post(URL, asked).text
    case = flow.prompt.cases.get()
    assert (case.message, case.entry_point) == ("It is swollen", "phone")
    assert case.rules == ["voice-style", "battery"]


def test_the_change_page_leads_here(flow, author):
    flow.ship(add("emoji"))
    change = flow.propose(add("tone"))
    page = author.get(reverse("change", args=[change["id"]]))
    assert f"{URL}?version=change-{change['id']}" in page.text
