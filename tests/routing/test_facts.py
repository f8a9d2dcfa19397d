import os
from datetime import timedelta

import pytest
from django.utils import timezone

from charter_client.embeddings import load_embedder
from tests.workflow import add, edit, ok

PATH = "prompts/support/facts"


def fact(key, body, days=None):
    expiry = "" if days is None else str(timezone.localdate() + timedelta(days))
    return add(key, body, "EXT", layer="L4", source="Price list", expires_on=expiry)


@pytest.fixture
def look_up(flow):
    flow.ship(
        add("tone", "Be brief about delivery."),
        fact("fee", "Delivery costs 4 euros."),
        fact("hours", "The shop opens at nine.", days=0),
    )
    return lambda **query: [found["key"] for found in ok(flow.pipeline.get(PATH, query))["results"]]


def test_a_fact_comes_with_its_source_and_the_time_of_the_fetch(flow, look_up, monkeypatch):
    monkeypatch.setenv("CHARTER_EMBEDDING_MODEL", "")
    reply = ok(flow.pipeline.get(PATH, {"q": "What does delivery cost?"}))
    assert reply["fetched_at"].startswith(str(timezone.now().date()))
    assert reply["results"] == [
        {
            "key": "fee",
            "title": "",
            "body": "Delivery costs 4 euros.",
            "source": "Price list",
            "expires_on": None,
        }
    ]
    assert look_up(q="zebra") == []


def test_a_fact_is_found_by_its_meaning(look_up):
    if load_embedder(download=True) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The embedding model is absent.")
    assert look_up(q="shipping price") == ["fee"]
    assert look_up(q="zebra") == []


def test_a_fact_is_served_through_its_last_day(look_up, monkeypatch):
    assert look_up() == ["fee", "hours"]
    tomorrow = timezone.now() + timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    assert look_up() == ["fee"]


def test_facts_follow_the_environment_though_the_fingerprint_stays(flow, look_up):
    flow.merge(flow.propose(edit("fee", body="Delivery is free.")))
    assert flow.bundle()["fingerprint"] == flow.bundle(environment="staging")["fingerprint"]
    for environment, body in ("production", "4 euros"), ("staging", "free"):
        reply = ok(flow.pipeline.get(PATH, {"q": "delivery", "environment": environment}))
        assert body in reply["results"][0]["body"]


def test_a_prompt_without_facts_finds_none_and_a_long_query_is_refused(flow):
    flow.ship(add("tone"))
    assert ok(flow.pipeline.get(PATH, {"q": "tone"}))["results"] == []
    assert "2,000" in ok(flow.pipeline.get(PATH, {"q": "x" * 2_001}), 400)["detail"]
