"""The first look at an imported prompt: which rules guard safety, and who owns each section."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from django.db import transaction

from charter_client.catalogue import SAFETY, Catalogue, Rule
from charter_client.render import core_rules
from governance.roles import Actor, Permission
from rules.catalogue.stewardship import set_stewardship
from rules.models import Change, Prompt
from rules.review.changes import open_change
from rules.slimming.generality import generality
from rules.slimming.outline import outline, shared_start
from rules.slimming.safety import concern, is_about_safety

BASELINE_CHARS = 1_200
"""L0 never moves, so what is ticked at first must leave most of a 5,000 target free."""
MOST_SUGGESTIONS = 300
MOST_SECTIONS = 300


@dataclass(frozen=True)
class Suggestion:
    keys: tuple[str, ...]
    """A rule, with the rest of its list or paragraph."""
    heading: str
    text: str
    reason: str
    for_baseline: bool


def suggestions(catalogue: Catalogue, among: Sequence[Rule] = ()) -> list[Suggestion]:
    """Strongest first. A rule whose priority somebody has already set is left out."""
    found = []
    for topic in outline(core_rules(Catalogue(tuple(among)) if among else catalogue)):
        breadth = generality(topic)
        for unit in topic.units:
            untagged = all(r.priority == "P1-CORE" and r.tag_gap is None for r in unit.rules)
            if untagged and (worry := concern(unit, topic)):
                found.append((worry.strength + breadth, worry, topic, unit))
    found.sort(key=lambda entry: -entry[0])
    room = BASELINE_CHARS - sum(len(r.body) for r in catalogue.rules if r.layer == "L0")
    suggested = []
    for _, worry, topic, unit in found[:MOST_SUGGESTIONS]:
        if fits := len(unit.text) <= room and is_about_safety(unit):
            room -= len(unit.text)
        keys = tuple(rule.key for rule in unit.rules)
        suggested.append(Suggestion(keys, "".join(topic.headings), unit.text, worry.reason, fits))
    return suggested


def sections(rules: Sequence[Rule]) -> dict[str, list[str]]:
    """The keys of the rules under each top heading, the prompt's own title aside."""
    topics = outline(rules)
    paths = [topic.parents + topic.headings for topic in topics]
    depth = len(shared_start(paths)) if len(paths) > 1 else 0
    found: defaultdict[str, list[str]] = defaultdict(list)
    for topic, path in zip(topics, paths, strict=True):
        name = path[depth] if len(path) > depth else "Opening"
        if name not in found and len(found) >= MOST_SECTIONS:
            name = "The rest"
        found[name] += [rule.key for rule in topic.rules]
    return dict(found)


@transaction.atomic
def apply_triage(
    *, actor: Actor, prompt: Prompt, safety: Collection[str], owners: Mapping[str, Sequence[str]]
) -> Change | None:
    """Hand rules to their owners now, and propose those in `safety` for the baseline."""
    actor.require(Permission.AUTHOR)
    for owner, keys in owners.items():
        set_stewardship(actor=actor, prompt=prompt, keys=keys, owner=owner)
    if not safety:
        return None
    edits = [{"op": "edit", "rule": {"key": key, "priority": SAFETY}} for key in safety]
    return open_change(actor=actor, prompt=prompt, title="Mark the safety rules", edits=edits)
