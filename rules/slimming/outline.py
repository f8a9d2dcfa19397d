"""The shape of a prompt's rules: which belong under one heading, and which must stay together."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, takewhile

from charter_client.catalogue import Rule
from rules.checks.budget import SCENARIO_LIMIT
from rules.checks.language.sentences import prose
from rules.formats.blocks import BOLD_LEVEL, ITEM, Block, Kind, read_blocks
from rules.formats.naming import phrase
from rules.formats.spans import Unbreakable

LONG_TOPIC = 2 * SCENARIO_LIMIT
LEAVING = {"P2-SCENE", "P3-EX"}
SHORTEST_EXAMPLE = 150
"""A shorter example costs less to load with its rule than to do without."""

LEAD_IN = re.compile(r"[:：][*_]*[ \t]*(?:\Z|\n\s*(?:[-*+•]\s|\d{1,9}[.)、]|・))")
WORD = re.compile(r"[^\W\d_]{3,}|[^\W\d_\x00-\u2e7f]{2,}")
NUMBERED = re.compile(r"\d{1,9}[.)、]")
CASE = r"(?:examples?|samples?|incidents?|case stud(?:y|ies)|示例|例子|案例|事例|例)"
CAPTION = re.compile(rf"\W{{0,6}}(?:[\w-]+[ _-])?{CASE}[ \d#*_]{{0,8}}[:：>(\n]", re.IGNORECASE)
HEADING_OF_CASES = re.compile(rf"^{CASE}\b|{CASE}[\W\d]*$", re.IGNORECASE)


@dataclass(frozen=True)
class Unit:
    """Rules that move as one: a list with its lead-in, or the sentences of one paragraph."""

    rules: tuple[Rule, ...]
    subheading: str = ""
    is_example: bool = False

    @cached_property
    def text(self) -> str:
        return "\n".join(rule.body for rule in self.rules)

    @cached_property
    def words(self) -> list[str]:
        return WORD.findall(self.text.casefold())


@dataclass(frozen=True)
class Topic:
    """Neighbouring units on one subject."""

    units: tuple[Unit, ...]
    headings: tuple[str, ...]
    parents: tuple[str, ...] = ()
    """The headings above it, outermost first."""

    @cached_property
    def prose(self) -> tuple[Unit, ...]:
        return tuple(unit for unit in self.units if not unit.is_example)

    @cached_property
    def size(self) -> int:
        """What loading it would cost."""
        return sum(len(unit.text) for unit in self.prose)

    @property
    def rules(self) -> list[Rule]:
        return [rule for unit in self.units for rule in unit.rules]


@dataclass
class _Section:
    path: tuple[str, ...]
    of_examples: bool = False
    rules: list[tuple[Rule, str]] = field(default_factory=list)
    """Each with the subheading that it opens."""


def outline(rules: Sequence[Rule]) -> list[Topic]:
    topics: list[Topic] = []
    for section in _sections(rules):
        units = tuple(_units(section))
        if section.of_examples and topics:
            topics[-1] = replace(topics[-1], units=topics[-1].units + units)
        else:
            topics.append(Topic(units, section.path[-1:], section.path[:-1]))
    return [part for topic in topics for part in _parts(topic)]


def shared_start(paths: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    """The headings that all the paths begin with."""
    levels = takewhile(lambda level: len(set(level)) == 1, zip(*paths, strict=False))
    return tuple(level[0] for level in levels)


def _sections(rules: Sequence[Rule]) -> list[_Section]:
    sections: list[_Section] = []
    above: list[tuple[int, str]] = []
    for rule, titles in zip(rules, _titles(rules), strict=True):
        major = [(level, label) for level, label in titles if level < BOLD_LEVEL]
        for level, label in major:
            above = [*(title for title in above if title[0] < level), (level, label)]
        if major or not sections:
            path = tuple(label for _, label in above if label)
            of_examples = bool(sections) and any(map(HEADING_OF_CASES.search, path[1:] or path))
            sections.append(_Section(path, of_examples))
        sections[-1].rules.append((rule, titles[-1][1] if titles and not major else ""))
    return sections


def _titles(rules: Sequence[Rule]) -> list[list[tuple[int, str]]]:
    """The headings that each rule opens with, by level. A nested XML section is a minor one."""
    text = "\n\n".join(rule.body for rule in rules)
    starts = list(accumulate((len(rule.body) + 2 for rule in rules), initial=0))
    titles: list[list[tuple[int, str]]] = [[] for _ in rules]
    begun: set[int] = set()
    elements: list[str] = []
    for block in read_blocks(text, Unbreakable(text), 0):
        row = bisect_right(starts, block.start) - 1
        if block.kind not in (Kind.HEADING, Kind.SECTION):
            begun.add(row)
        elif row not in begun:
            titles[row].append(_title(block, nested=bool(elements)))
        if block.kind is Kind.SECTION:
            elements.append(block.label)
        if block.closes in elements:
            del elements[elements.index(block.closes) :]
    return titles


def _title(block: Block, *, nested: bool) -> tuple[int, str]:
    if block.kind is Kind.HEADING:
        return block.level, phrase(block.label)
    return BOLD_LEVEL if nested else 0, block.label.replace("_", " ")


def _units(section: _Section) -> Iterator[Unit]:
    groups: list[tuple[list[Rule], str]] = []
    listing = False
    for rule, subheading in section.rules:
        if groups and _leans_on(rule, groups[-1][0][-1], listing=listing):
            groups[-1][0].append(rule)
        else:
            groups.append(([rule], subheading))
            listing = False
        listing = listing or bool(LEAD_IN.search(rule.body))
    for rules, subheading in groups:
        first = rules[0]
        is_example = section.of_examples or _is_captioned(rules) or first.priority == "P3-EX"
        yield Unit(tuple(rules), subheading, is_example)


def _is_captioned(rules: Sequence[Rule]) -> bool:
    """A caption that runs on into a list of instructions does not make them an example."""
    body = rules[0].body
    if len(body) < SHORTEST_EXAMPLE or not CAPTION.match(body):
        return False
    after_caption = prose(body).strip().partition("\n")[2]
    return len(rules) == 1 and not LEAD_IN.search(after_caption)


def _leans_on(rule: Rule, previous: Rule, *, listing: bool) -> bool:
    # A tag says where its own text belongs.
    if rule.priority != previous.priority and {rule.priority, previous.priority} & LEAVING:
        return False
    if rule.continues == previous.key or rule.body[:1] in " \t":
        return True
    is_later_step = NUMBERED.match(rule.body) and not rule.body.startswith(("1.", "1)", "1、"))
    return bool(is_later_step or (listing and ITEM.match(rule.body)))


def _parts(topic: Topic) -> Iterator[Topic]:
    """A long topic in parts of a scenario's size, cut at subheadings where it has them."""
    if topic.size <= LONG_TOPIC:
        yield topic
        return
    parts: list[list[Unit]] = [[]]
    size = 0
    for unit in topic.units:
        if not unit.is_example:
            full = size + len(unit.text) > SCENARIO_LIMIT and size > SCENARIO_LIMIT / 5
            if full or (unit.subheading and size > SCENARIO_LIMIT / 3):
                parts.append([])
                size = 0
            size += len(unit.text)
        parts[-1].append(unit)
    yield replace(topic, units=tuple(parts[0]))
    for units in parts[1:]:
        heading = units[0].subheading or phrase(units[0].text)
        yield Topic(tuple(units), (heading,), topic.parents + topic.headings)
