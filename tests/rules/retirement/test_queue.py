from django.urls import reverse

from governance.slots import Slot
from rules.retirement import queue
from tests.workflow import add, ok

QUEUE = "prompts/support/retirement"
PAST = "2020-01-01"
REPEATED = "Always confirm the booking reference before changing a reservation."


def listed(flow):
    flow.author.get("prompts/support/health")
    results = ok(flow.author.get(QUEUE))["results"]
    return {found["rule"]["key"]: [r["code"] for r in found["reasons"]] for found in results}


def test_each_ground_puts_a_rule_in_the_queue_and_none_a_safety_rule(flow):
    leaver = flow.team.member("author", "leaver")
    flow.ship(
        add("sound"),
        add("late", review_on=PAST),
        add("orphan", owner="leaver"),
        add("idle"),
        add("offer", layer="L4", source="Sales", expires_on=PAST),
        add("price", layer="L4", source="Sales", expires_on="2099-01-01"),
        add("guard", priority="P0-SEC", review_on=PAST, owner="leaver"),
    )
    leaver.user.is_active = False
    leaver.user.save()
    for key in ("idle", "guard"):
        ok(flow.reviewer.patch(f"prompts/support/rules/{key}", {"verification": "retire"}))
    assert listed(flow) == {
        "late": ["overdue"],
        "orphan": ["ownerless"],
        "idle": ["useless"],
        "offer": ["expired"],
    }


def test_of_duplicates_one_is_kept_and_so_is_a_rule_that_says_more(flow):
    more = f"{REPEATED} Offer a voucher when a train is cancelled at short notice."
    flow.ship(add("copy", REPEATED), add("guard", REPEATED, "P0-SEC"), add("more", more))
    assert listed(flow) == {"copy": ["duplicate"]}
    for finding in ok(flow.author.get("prompts/support/health"))["findings"]:
        flow.reviewer.post("prompts/support/waive", {"finding": finding["id"], "reason": "Meant."})
    assert listed(flow) == {}


def test_a_copy_that_loads_where_the_other_does_not_is_no_duplicate(flow):
    flow.ship(*(add(key, REPEATED, "P3-EX", triggers=[key]) for key in ("train", "ferry")))
    assert listed(flow) == {}


def test_resident_rules_come_first_and_then_the_largest(flow):
    flow.ship(
        add("small", "Be brief.", review_on=PAST),
        add("large", "Sign off with your name.", review_on=PAST),
        add("case", "Ferries take bicycles on the lower deck.", "P3-EX", triggers=["ferry"]),
    )
    flow.author.patch("prompts/support/rules/case", {"review_on": PAST})
    results = ok(flow.author.get(QUEUE))["results"]
    assert [(c["chars"], c["resident"]) for c in results] == [(24, True), (9, True), (40, False)]


def test_proposing_opens_one_change_that_gives_the_reasons(flow):
    flow.ship(add("sound"), add("late", review_on=PAST))
    pages = flow.team.pages("author")
    response = pages.post(reverse("retirement-propose", args=["support", "late"]), follow=True)
    assert "Its review was due on 2020-01-01." in response.text
    change = ok(flow.reviewer.post(f"{QUEUE}/late"), 201)
    assert change["id"] == response.context["change"].pk
    assert (
        f"Proposed in change {change['id']}"
        in pages.get(reverse("retirement", args=["support"])).text
    )
    flow.merge(change)
    assert (list(flow.rules()), listed(flow)) == (["sound"], {})


def test_a_safety_rule_cannot_be_proposed_from_the_queue(flow):
    flow.ship(add("guard", priority="P0-SEC", review_on=PAST))
    ok(flow.author.post(f"{QUEUE}/guard"), 409)


def test_another_app_can_give_reasons(flow, monkeypatch):
    flow.ship(add("quiet"), add("guard", priority="P0-SEC"))
    monkeypatch.setattr(queue, "reasons", Slot())
    keys = ("quiet", "guard", "gone")
    queue.reasons.add(lambda prompt: [queue.Reason(key, "never-loaded", "Idle.") for key in keys])
    assert listed(flow) == {"quiet": ["never-loaded"]}
