"""Sorting a prompt's resident rules into layers, with no language model. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

from charter_client.catalogue import Catalogue
from charter_client.render import ROUTING_HEADING, core_rules, resident_text, rule_text
from rules.slimming.generality import GENERAL, generality
from rules.slimming.outline import LEAVING, Topic, Unit, outline
from rules.slimming.placing import moved_out
from rules.slimming.rule_file import RuleFile
from rules.slimming.safety import concern
from rules.slimming.scenarios import WIDTHS, Placed, join, scenarios_for, table_size, with_triggers

TABLE_SHARE = 0.55
"""The most of the free room that the routing table may take."""
OPENING_SHARE = 0.5
"""The most of what the table leaves that the opening may take before other topics have a turn."""
CHARS_A_SCENARIO = 1_200
FEW_SCENARIOS = 8
LEAST_TABLE = 200
WORTH_SPARE_ROOM = 0.6
NEAR_TARGET = 2
"""A prompt within this many times the target loses no more than it must."""
MOST_NAMED = 8
TINY_TOPIC = 150
"""Moving this little saves hardly more than its line in the routing table costs."""
TINY_SHARE = 0.8
"""Past this share of the room, a roomier table is worth more than such a topic."""

NO_FILE = RuleFile()

OPENING = "It opens the prompt, where the role and the ground rules stand."
BROAD = "It bears on most answers, so no message would call for it."
RED_LINE = "It is a firm safety rule, and matching can miss."
ROOM_LEFT = "There was room for it under the target."


@dataclass(frozen=True)
class Slimmed:
    catalogue: Catalogue
    summary: str
    reasons: dict[str, str] = field(default_factory=dict)
    """Why each rule that was resident is where it now is, by key."""


def slim(catalogue: Catalogue, target: int, source: RuleFile = NO_FILE) -> Slimmed:
    size = len(resident_text(catalogue))
    if size <= target:
        return Slimmed(catalogue, f"At {size:,} characters it is already within {target:,}.")
    if source.always_apply:
        return Slimmed(
            catalogue,
            "The imported file is marked alwaysApply, so all of it stays resident. To slim it, "
            "import an edited copy without that mark.",
        )
    sorter = _Sorter(catalogue, target)
    kept, placed = sorter.sort()
    basic = [scenario.key for topic, scenario in placed if _is_basic(topic)]
    # No message resembles a basic topic, but it applies whenever its file does.
    placed = [(t, source.calling(s) if s.key in basic else s) for t, s in with_triggers(placed)]
    after, moves = _carry_out(catalogue, sorter.topics, placed)
    reached = len(resident_text(after))
    obstacle = (
        f"The target of {target:,} cannot be met safely: what must stay (the safety baseline, "
        f"tagged rules and earlier scenarios) takes {sorter.fixed:,} characters."
    )
    if reached >= size:
        return Slimmed(catalogue, f"{obstacle} Moving the rest would save nothing.")
    summary = [f"Resident text goes from {size:,} to {reached:,} characters, and none is dropped."]
    if reached > target:
        summary.insert(0, f"{obstacle} The routing table needs {reached - sorter.fixed:,} more.")
    if basic:
        summary.append(
            f"These scenarios look basic but did not fit: {', '.join(basic[:MOST_NAMED])}. A "
            "message may not call for them, so give them an entry point or raise the target."
        )
    budget = catalogue.settings.turn_budget
    if vast := [scenario.key for topic, scenario in placed if topic.size > budget]:
        summary.append(
            f"These cannot be divided, and exceed the turn budget: {', '.join(vast[:MOST_NAMED])}. "
            "Only load_spec reads them whole."
        )
    return Slimmed(after, " ".join(summary), sorter.pinned | kept | moves)


class _Sorter:
    """Shares the room under the target between resident topics and the routing table."""

    def __init__(self, catalogue: Catalogue, target: int) -> None:
        self._catalogue, self._target = catalogue, target
        self.topics = outline(core_rules(catalogue))
        units = [unit for topic in self.topics for unit in topic.units]
        self.pinned = {r.key: why for u in units if (why := _pinned(u)) for r in u.rules}
        self._movable = _without(self.topics, self.pinned)
        leaving = {rule.key for topic in self._movable for rule in topic.rules}
        rest = tuple(rule for rule in catalogue.rules if rule.key not in leaving)
        self.fixed = len(resident_text(replace(catalogue, rules=rest)))
        self._room = target - self.fixed - len(f"\n\n{ROUTING_HEADING}\n")
        self._size = sum(len(unit.text) for unit in units)

    def sort(self) -> tuple[dict[str, str], Placed]:
        """The rules that stay, with reasons, and the topics that go, with their scenarios."""
        # Where the target is out of reach anyway, a cramped table would cost coverage for nothing.
        free = self._room if self._room >= WIDTHS[-1] else self._target
        most = max(int(TABLE_SHARE * free), min(free, LEAST_TABLE))
        whole_table = _table_size(self._place({}, most))
        kept, used = self._keep(self._room - whole_table)
        # What stays needs no line in the table, which makes room for a little more.
        table = _table_size(self._place(kept, whole_table))
        more, more_used = self._keep(self._room - table)
        if more.keys() >= kept.keys():
            kept, used = more, more_used
        return kept, self._place(kept, max(table, self._room - used))

    def _place(self, kept: dict[str, str], room: int) -> Placed:
        catalogue = self._catalogue
        largest = catalogue.settings.turn_budget // 2
        count = max(FEW_SCENARIOS, self._size // CHARS_A_SCENARIO)
        return scenarios_for(
            join(_without(self._movable, kept), count, largest),
            room=room,
            largest=largest,
            taken=[*catalogue.rules_by_key, *(scenario.key for scenario in catalogue.scenarios)],
        )

    def _keep(self, room: int) -> tuple[dict[str, str], int]:
        """What stays resident, with reasons, and the characters that it takes."""
        tags = self._catalogue.settings.print_tags
        kept: dict[str, str] = {}
        used = 0

        def keep(units: Iterable[Unit], reason: str, limit: float) -> bool:
            nonlocal used
            rules = [r for unit in units for r in unit.rules if r.priority not in LEAVING]
            cost = sum(len(rule_text(r, print_tags=tags)) + max(len(r.gap), 2) for r in rules)
            if fits := used + cost <= limit:
                used += cost
                kept.update({rule.key: reason for rule in rules})
            return fits

        opening = [u for topic in _without(self.topics[:1], self.pinned) for u in topic.prose]
        for number, unit in enumerate(opening):
            if not keep([unit], OPENING, room * OPENING_SHARE if number else room):
                break
        # Whole topics only: a rule that is parted from its heading would seem to hold everywhere.
        scored = [(generality(topic), topic) for topic in _without(self._movable, kept)]
        scored.sort(key=lambda pair: pair[1].size / max(room, 1) - pair[0])
        for score, topic in scored:
            if score >= GENERAL:
                guards = all(concern(unit, topic) for unit in topic.prose)
                keep(topic.prose, RED_LINE if guards else BROAD, room)
            elif score >= WORTH_SPARE_ROOM or self._size <= NEAR_TARGET * self._target:
                keep(topic.prose, ROOM_LEFT, room)
            elif topic.size <= TINY_TOPIC:
                keep(topic.prose, ROOM_LEFT, room * TINY_SHARE)
        return kept, used


def _carry_out(
    catalogue: Catalogue, topics: Sequence[Topic], placed: Placed
) -> tuple[Catalogue, dict[str, str]]:
    rules = dict(catalogue.rules_by_key)
    reasons: dict[str, str] = {}
    # A unit is judged under its own heading, not under all those of a joined topic.
    homes = {unit.rules[0].key: topic for topic in topics for unit in topic.units}
    for topic, scenario in placed:
        for unit in topic.units:
            home = homes[unit.rules[0].key]
            moved, reason = moved_out(unit, home, scenario.key, alone=unit.is_example)
            rules |= {rule.key: rule for rule in moved}
            reasons |= {rule.key: reason for rule in moved}
    scenarios = sorted([*catalogue.scenarios, *(s for _, s in placed)], key=attrgetter("key"))
    return replace(catalogue, rules=tuple(rules.values()), scenarios=tuple(scenarios)), reasons


def _is_basic(topic: Topic) -> bool:
    """A template's branches are chosen by its variables, which no message mentions."""
    return generality(topic) >= GENERAL or topic.units[0].text.startswith("{%")


def _table_size(placed: Placed) -> int:
    return table_size(scenario for _, scenario in placed)


def _pinned(unit: Unit) -> str:
    if any(rule.layer == "L0" for rule in unit.rules):
        return "The safety baseline never moves, nor a list that holds part of it."
    for rule in unit.rules:
        tagged = rule.priority == "P1-CORE" and rule.tag_gap is not None
        if tagged or rule.priority in ("MEM", "EXT"):
            return f"It is tagged {rule.priority}, which is resident."
        if rule.replies:
            return "It has ready replies, which need its own triggers."
    return ""


def _without(topics: Iterable[Topic], keys: dict[str, str]) -> list[Topic]:
    left = ((t, tuple(u for u in t.units if u.rules[0].key not in keys)) for t in topics)
    return [replace(topic, units=units) for topic, units in left if units]
