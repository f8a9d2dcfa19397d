"""The text that rules become. The budget gate measures what these functions return."""

import re
from collections.abc import Iterable

from charter_client.catalogue import Catalogue, Rule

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


def resident_text(catalogue: Catalogue) -> str:
    """All that is sent on every turn."""
    settings = catalogue.settings
    resident = (rule for rule in catalogue.rules if rule.resident)
    parts = (
        LEGEND if settings.print_tags else "",
        rules_text(resident, print_tags=settings.print_tags),
        routing_table(catalogue),
    )
    return settings.opening + "\n\n".join(filter(None, parts)) + settings.ending


def entry_point_sizes(catalogue: Catalogue) -> dict[str, int]:
    """The most characters that each entry point adds to the prefix; `""` stands for any other."""
    sizes = {}
    for name in {"", *(name for s in catalogue.scenarios for name in s.entry_points)}:
        entered = {s.key for s in catalogue.scenarios if name in s.entry_points or s.sources}
        rules = (r for r in catalogue.rules if r.layer == "L2" and r.scenario in entered)
        sizes[name] = len(rules_text(rules, print_tags=catalogue.settings.print_tags))
    return sizes
