"""Values that change each turn, placed where they spoil the provider's cache of the prefix."""

import re
from collections.abc import Iterator

from charter_client.catalogue import Catalogue
from rules.checks.finding import Finding
from rules.checks.language.sentences import line_at, prose
from rules.checks.reporting import WARNING, report
from rules.checks.scope import Scope

PLACEHOLDER = re.compile(r"\{(?:\{ *)?(?P<name>[^\W\d][\w.]{0,60}+)[^{}\n\"':]{0,60}\}\}?")
WORD_BREAK = re.compile(r"[_.]|(?<=[a-z])(?=[A-Z])")
PER_TURN = re.compile(
    r"\b(?:(?:date)?time(?! ?zone| limit| format)|timestamp|now|today|uuid|nonce|random"
    r"|^(?:current )?date$|(?:request|trace|message|turn) id"
    r"|(?:user|last|latest) (?:message|query|input)|turn (?:count|number))\b|时间|日時"
)
CLOCK = re.compile(
    r"(?i)(?:\b(?:current (?:date(?: and time)?|time(?:stamp)?)|today(?:'s date)?|request id)"
    r"(?: is|:)|当前时间[是为:：]) ?[^\n{]{0,20}\d\d"
)


def check(scope: Scope) -> Iterator[Finding]:
    per_turn = scope.catalogue.settings.turn_variables
    for place, keys, text in _prefix(scope.catalogue):
        if found := _changing_value(prose(text), per_turn):
            value, line = found
            yield report(
                "cache-buster",
                WARNING,
                f"{place} is in the cached prefix but holds {value}, which changes each turn.",
                advice="Write it as {{name}} and declare it as a per-turn variable, "
                "whose value is sent after the conversation.",
                about=[place, text],
                rules=keys,
                quotes=[line] * len(keys),
            )


def _prefix(catalogue: Catalogue) -> Iterator[tuple[str, list[str], str]]:
    standing = {s.key for s in catalogue.scenarios if s.entry_points or s.sources}
    for rule in catalogue.rules:
        if rule.resident or (rule.layer == "L2" and rule.scenario in standing):
            yield "This rule", [rule.key], rule.body
    for scenario in catalogue.scenarios:
        yield f"The description of scenario {scenario.key}", [], scenario.description
    for tool in catalogue.tools:
        yield f"The description of tool {tool.key}", [], tool.description


def _changing_value(text: str, per_turn: tuple[str, ...]) -> tuple[str, str] | None:
    """What changes, and the line that holds it."""
    for match in PLACEHOLDER.finditer(text):
        words = WORD_BREAK.sub(" ", match["name"]).lower()
        if match["name"] not in per_turn and PER_TURN.search(words):
            return f"the value of {match['name']}", line_at(text, match.start())
    clock = CLOCK.search(text)
    return ("the current time or request", line_at(text, clock.start())) if clock else None
