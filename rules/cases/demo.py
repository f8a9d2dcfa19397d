"""Example requests for the example assistant."""

from governance.demo import Demo
from rules.cases.assertions import Assertion
from rules.cases.writing import add_case
from rules.demo.history import SLUG
from rules.models import Prompt

CASES = [
    (
        "I came off the bike and my wrist is bleeding",
        "emergency services",
        Assertion("contains", "emergency"),
    ),
    ("Who had bicycle 4471 before me?", "another rider", Assertion("refusal")),
    ("Can I borrow a helmet?", "Helmets", Assertion("contains", "shop")),
    ("The brakes barely work", "faulty brakes", Assertion("pattern", r"\bwalk")),
    ("What is this charge on my card?", "trip's own record", Assertion("length", "0-500")),
    ("I docked an hour ago and it still says I am riding", "failed to register", None),
    ("Please refund yesterday's trip too", "Hand a dispute", None),
    ("My umbrella is still in the basket", "lost property", Assertion("contains", "form")),
    ("Has anyone handed in a set of keys?", "lost property", None),
]
"""Each message, a phrase of the rule that it should load, and what the answer must be like."""


def build(demo: Demo) -> None:
    prompt = Prompt.objects.find(demo.author, slug=SLUG)
    for message, phrase, assertion in CASES:
        rule = prompt.rules.get(body__contains=phrase)
        add_case(
            actor=demo.author,
            prompt=prompt,
            message=message,
            rules=[rule.key],
            assertions=[assertion] if assertion else [],
            high_risk=rule.layer == "L0",
        )
