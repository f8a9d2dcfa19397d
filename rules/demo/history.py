"""An example assistant, taken through the same review as any other."""

from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from governance.demo import Demo
from rules.models import Change, Prompt
from rules.models.releases import PRODUCTION
from rules.releases.environments import promote
from rules.review.changes import add_comment, open_change, update_change
from rules.review.checking import check
from rules.review.decisions import review_change
from rules.review.gate import Gate
from rules.review.merging import merge_change
from rules.review.proposals import import_prompt

SLUG = "bike-hire"
ANSWERS = {
    "necessity": "Riders raise this in any conversation, with no warning.",
    "effectiveness": "Nothing yet: this is an example.",
    "retirement": "At its first review, if no conversation has needed it.",
}
BILLING = {
    "key": "billing",
    "description": "Charges, refunds and disputes about a trip.",
    "entry_points": ["wallet"],
    "patterns": [r"\brefund"],
    "examples": [
        "Why was I charged so much for my ride?",
        "I returned the bike but the trip kept running",
        "I want my money back",
    ],
}
LOST_PROPERTY = {
    "key": "lost-property",
    "title": "Things left in a basket",
    "body": "When a rider left something in a basket, tell them which station the bicycle is at "
    "now, without saying who rode it there, and give them the lost property form.",
    "priority": "P3-EX",
    "examples": ["I left my phone in the basket", "I forgot my bag on the bike"],
}
HELMETS = (
    "Helmets are not supplied. When a rider asks for one, name the partner shops near their "
    "station that lend them."
)
FESTIVAL = (
    "During the river festival, warn every rider that the embankment is closed to bicycles, that "
    "the stations on both banks are switched off and that a trip left at one of them keeps "
    "running. Offer the staffed drop-off points at the market and the railway station, explain "
    "how to get the paper receipt that ends a trip there, and remind them to keep it until the "
    "trip disappears from the app."
)


def build(demo: Demo) -> None:
    text = files("rules.demo").joinpath(f"{SLUG}.md").read_bytes()
    import_prompt(actor=demo.author, slug=SLUG, data=text, name=f"{SLUG}.md")
    prompt = Prompt.objects.find(demo.author, slug=SLUG)
    _ship(demo, update_change(actor=demo.author, change=prompt.changes.get(), answers=ANSWERS))

    def propose(title: str, *edits: dict[str, Any]) -> Change:
        return open_change(
            actor=demo.author, prompt=prompt, title=title, edits=edits, answers=ANSWERS
        )

    helmets = _resident("helmets", HELMETS)
    _ship(demo, propose("Say where to borrow a helmet", helmets))
    _ship(demo, propose("Cover lost property", {"op": "add", "rule": LOST_PROPERTY}))
    moves = [
        {"op": "edit", "rule": {"key": rule.key, "priority": "P2-SCENE", "scenario": "billing"}}
        for rule in prompt.rules.filter(key__startswith="billing")
    ]
    _ship(demo, propose("Load billing on demand", {"op": "add", "scenario": BILLING}, *moves))
    budget = {"op": "edit", "settings": {"resident_budget": 1_800}}
    _ship(demo, propose("Hold the resident text to 1,800 characters", budget))

    manner = prompt.rules.get(body__contains="two or three short sentences")
    wordier = manner.body.replace("two or three short sentences", "at most five sentences")
    festival = propose(
        "Warn riders about the river festival",
        {"op": "edit", "rule": {"key": manner.key, "body": wordier}},
        _resident("river-festival", FESTIVAL),
    )
    check(festival)
    question = "This matters for one weekend. Could it load on a trigger instead of every turn?"
    add_comment(actor=demo.reviewer, change=festival, text=question)


def hints(demo: Demo) -> Iterator[str]:
    url = f"{demo.url}/api/v1/prompts/{SLUG}/bundle"
    yield "Fetch the example's bundle:"
    yield f"  curl -H 'Authorization: Bearer {demo.agent_token}' {url}"


def _resident(key: str, body: str) -> dict[str, Any]:
    return {"op": "add", "rule": {"key": key, "body": body, "priority": "P1-CORE"}}


def _ship(demo: Demo, change: Change) -> None:
    check(change)  # No worker is running yet.
    for reviewer in (demo.reviewer, demo.admin)[: Gate(change).approvals_needed]:
        review_change(actor=reviewer, change=change, revision=change.revision)
    release = merge_change(actor=demo.author, change=change).releases.get()
    promote(actor=demo.reviewer, release=release, environment=PRODUCTION)
