"""The text that rules become. The budget gate measures what these functions return."""

import re
from collections.abc import Collection, Iterable

from charter_client.catalogue import Catalogue, Rule
from charter_client.tools import has_facts, offered_tools, tools_text

LEGEND = (
    "Rules are tagged by priority. P0 outranks P1, P1 outranks P2, and P3 only illustrates. "
    "MEM and EXT rank with P1."
)
ROUTING_HEADING = "Further rules load when needed. To read one of these, call load_spec:"
BLOCK_MARKER = re.compile(r"\s*(?:(?:#{1,6}|[-*+]|\d{1,9}[.)])[ \t]+)?")
"""What stands before a priority tag: indentation, and a heading's or list item's mark."""


def rule_text(rule: Rule, *, print_tags: bool = False) -> str:
    if rule.tag_gap is None and not print_tags:
        return rule.body
    marker = BLOCK_MARKER.match(rule.body)
    start = marker.end() if marker else 0
    gap = " " if rule.tag_gap is None else rule.tag_gap
    return f"{rule.body[:start]}[{rule.priority}]{gap}{rule.body[start:]}"


def rules_text(rules: Iterable[Rule], *, print_tags: bool = False) -> str:
    parts: list[str] = []
    previous = ""
    for rule in rules:
        if parts:
            parts.append(rule.gap if rule.continues in ("", previous) else "\n\n")
        parts.append(rule_text(rule, print_tags=print_tags))
        previous = rule.key
    return "".join(parts)


def routing_table(catalogue: Catalogue) -> str:
    lines = [f"- {s.key}: {s.description}" for s in catalogue.scenarios]
    return "\n".join([ROUTING_HEADING, *lines]) if lines else ""


def deferred(rule: Rule) -> bool:
    """Whether the rule waits for the final answer. The safety baseline never does."""
    return rule.phase == "answer" and rule.layer != "L0"


def core_rules(catalogue: Catalogue) -> list[Rule]:
    return [rule for rule in catalogue.rules if rule.resident and not deferred(rule)]


def prefix_rules(catalogue: Catalogue, scenarios: Collection[str]) -> list[Rule]:
    """What scenarios chosen by entry point or source type put in the prefix."""
    return [
        rule
        for rule in catalogue.rules
        if rule.layer == "L2" and rule.scenario in scenarios and not deferred(rule)
    ]


def resident_text(catalogue: Catalogue) -> str:
    """All that is sent on every turn."""
    settings = catalogue.settings
    parts = (
        LEGEND if settings.print_tags else "",
        rules_text(core_rules(catalogue), print_tags=settings.print_tags),
        routing_table(catalogue),
    )
    return settings.opening + "\n\n".join(filter(None, parts)) + settings.ending


def entry_points(catalogue: Catalogue) -> list[str]:
    """Every entry point that is named, and `""`, which stands for any other."""
    of_scenarios = (name for scenario in catalogue.scenarios for name in scenario.entry_points)
    of_tools = (name for tool in catalogue.tools for name in tool.entry_points)
    return sorted({"", *of_scenarios, *of_tools})


def entry_point_text(catalogue: Catalogue, name: str) -> tuple[str, str]:
    """An entry point's tools and its `scenarios` block, with every source type connected."""
    tools = offered_tools(catalogue, has_facts=has_facts(catalogue), entry_point=name, sources=None)
    entered = {s.key for s in catalogue.scenarios if name in s.entry_points or s.sources}
    rules = prefix_rules(catalogue, entered)
    return tools_text(tools), rules_text(rules, print_tags=catalogue.settings.print_tags)


def entry_point_sizes(catalogue: Catalogue) -> dict[str, int]:
    """The most characters that each entry point adds to the prefix; `""` stands for any other."""
    return {n: sum(map(len, entry_point_text(catalogue, n))) for n in entry_points(catalogue)}
