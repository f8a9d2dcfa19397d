"""Runs a scanner over every field of every rule, scenario and tool."""

from collections.abc import Callable, Iterator
from typing import Any

from charter_client.catalogue import Record
from governance.scanning.spans import Span
from rules.checks.finding import Finding
from rules.checks.reporting import report
from rules.checks.scope import Scope

SHORTEST = 8
"""No secret and no personal detail is shorter, and most fields are."""


def exposures(
    scope: Scope, scan: Callable[[str], list[Span]], *, check: str, severity: str, advice: str
) -> Iterator[Finding]:
    """One finding for each record in which `scan` finds anything."""
    for owner, keys, record in _records(scope):
        hits = [
            (name.replace("_", " "), text, span.kind)
            for name, value in vars(record).items()
            for text in _strings(value)
            if len(text) >= SHORTEST
            for span in scan(text)
        ]
        if hits:
            fields, texts, kinds = (list(dict.fromkeys(each)) for each in zip(*hits, strict=True))
            yield report(
                check,
                severity,
                f"There is {' and '.join(kinds)} in the {' and '.join(fields)} of {owner}.",
                advice=advice,
                about=[owner, *texts],
                rules=keys,
                quotes=texts[: len(keys)],
            )


def _records(scope: Scope) -> Iterator[tuple[str, list[str], Record]]:
    for rule in scope.rules:
        yield "this rule", [rule.key], rule
    for scenario in scope.catalogue.scenarios:
        if scope.other is None or scenario not in scope.other.scenarios:
            yield f"scenario {scenario.key}", [], scenario
    for tool in scope.catalogue.tools:
        if scope.other is None or tool not in scope.other.tools:
            yield f"tool {tool.key}", [], tool
    yield "the settings", [], scope.catalogue.settings


def _strings(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, str):
        yield f"{name}: {value}" if name else value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield key
            # In a schema, it is the property's name that marks its default as a password.
            yield from _strings(item, name if key in ("default", "const", "enum") else key)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _strings(item, name)
