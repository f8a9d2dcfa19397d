"""Fields that would make a bundle misbehave."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date

import re2

from charter_client.catalogue import (
    LAYERS,
    PHASES,
    PRIORITIES,
    SAFETY,
    Catalogue,
    Rule,
    Scenario,
    Settings,
    Tool,
)
from charter_client.tools import LOAD_SPEC, LOOK_UP_FACTS
from governance.caching import MILLION, cache_up_to, size_of_texts
from rules.checks.finding import Finding
from rules.checks.reporting import ERROR, WARNING, report
from rules.checks.scope import Scope

Fault = tuple[str, str, str]
"""Severity, message and advice."""

UNRELATED_MESSAGES = ("hi there", "Thanks a lot!", "What is 2 + 2?", "ok, do you sell rugs")
TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
# Direction overrides, and the tag characters that spell out text unseen (a flag takes six).
HIDDEN_TEXT = re.compile("[\u202d\u202e]|[\U000e0000-\U000e007f]{7}")


def check(scope: Scope) -> Iterator[Finding]:
    catalogue = scope.catalogue
    scenarios = {scenario.key for scenario in catalogue.scenarios}
    for rule in catalogue.rules:
        yield from _report(_rule_faults(rule, scenarios), rule)
    for scenario in catalogue.scenarios:
        yield from _report(_scenario_faults(scenario, catalogue.settings))
    for tool in catalogue.tools:
        yield from _report(_tool_faults(tool))
    yield from _report(_catalogue_faults(catalogue))


def _report(faults: Iterable[Fault], *rules: Rule) -> Iterator[Finding]:
    keys, bodies = [rule.key for rule in rules], [rule.body for rule in rules]
    for severity, message, advice in faults:
        yield report(
            "structure",
            severity,
            message,
            advice=advice,
            about=[message, *bodies],
            rules=keys,
            quotes=bodies,
        )


def _rule_faults(rule: Rule, scenarios: set[str]) -> Iterator[Fault]:
    for name, value, known in (
        ("priority", rule.priority, PRIORITIES),
        ("layer", rule.layer, LAYERS),
        ("phase", rule.phase, PHASES),
    ):
        if value not in known:
            yield ERROR, f"There is no {name} “{value}”.", f"Use one of {', '.join(known)}."
    if rule.scenario and rule.scenario not in scenarios:
        message = f"This rule belongs to scenario {rule.scenario}, which does not exist."
        yield ERROR, message, "Add the scenario, or move the rule to another."
    if rule.layer == "L2" and not rule.scenario:
        yield ERROR, "This L2 rule has no scenario to load it.", "Give it a scenario."
    if rule.priority == SAFETY and rule.layer == "L4":
        yield ERROR, "This safety rule is in L4, which is never loaded.", "Move it to L0 or L3."
    if rule.expires_on and not _is_date(rule.expires_on):
        yield ERROR, f"The expiry “{rule.expires_on}” is not a date.", "Write it as YYYY-MM-DD."
    if rule.layer == "L4" and not (rule.source and rule.expires_on):
        yield WARNING, "This fact lacks a source or an expiry.", "Give it both."
    if not rule.body.strip():
        yield WARNING, "This rule has no text.", "Write it, or retire it."
    if not rule.body.isascii() and HIDDEN_TEXT.search(rule.body):
        message = "This rule holds characters that hide or reorder text for a human reader."
        yield WARNING, message, "Retype the passage."
    for trigger in rule.triggers:
        if problem := _pattern_problem(trigger):
            yield ERROR, f"The trigger “{trigger}” {problem}.", "Write a narrower RE2 pattern."


def _scenario_faults(scenario: Scenario, settings: Settings) -> Iterator[Fault]:
    for pattern in scenario.patterns:
        if problem := _pattern_problem(pattern):
            message = f"The pattern “{pattern}” of scenario {scenario.key} {problem}."
            yield ERROR, message, "Write a narrower RE2 pattern."
    if not 1 <= scenario.least_tier <= len(settings.pools):
        message = f"Scenario {scenario.key} needs tier {scenario.least_tier}, which has no pool."
        yield ERROR, message, f"Use a tier from 1 to {len(settings.pools)}."
    if not scenario.description.strip():
        message = f"Scenario {scenario.key} has no description for the routing table."
        yield WARNING, message, "Say in one line when it applies."


def _tool_faults(tool: Tool) -> Iterator[Fault]:
    if not TOOL_NAME.fullmatch(tool.key):
        message = f"Providers refuse the tool name “{tool.key}”."
        yield ERROR, message, "Use up to 64 ASCII letters, digits, dashes and underscores."
    if tool.key in (LOAD_SPEC.key, LOOK_UP_FACTS.key):
        yield ERROR, f"The tool name {tool.key} is taken by Charter's own tool.", "Rename the tool."
    if problem := _schema_problem(json.dumps(tool.schema)):
        message = f"The schema of tool {tool.key} is invalid: {problem}."
        yield ERROR, message, 'Give a JSON Schema whose "type" is "object".'


def _catalogue_faults(catalogue: Catalogue) -> Iterator[Fault]:
    settings = catalogue.settings
    for kind, keys in (
        ("rule", [rule.key for rule in catalogue.rules]),
        ("scenario", [scenario.key for scenario in catalogue.scenarios]),
        ("tool", [tool.key for tool in catalogue.tools]),
    ):
        for key, count in Counter(keys).items():
            if count > 1:
                yield ERROR, f"More than one {kind} has the key {key}.", "Rename all but one."
    for name in sorted({*settings.variables} & {*settings.turn_variables}):
        yield ERROR, f"Variable {name} is declared both stable and per-turn.", "Keep one of them."
    if not settings.pools or len(settings.pools) != len(settings.max_iterations):
        message = "Each tier needs one pool and one iteration limit."
        yield ERROR, message, "Give pools and max_iterations the same length, of at least one."


@cache_up_to(2 * MILLION, size_of_texts)
def _pattern_problem(pattern: str) -> str:
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    try:
        compiled = re2.compile(pattern, options)
    except re2.error as error:
        return f"is not valid RE2 ({error.args[0].decode(errors='replace')})"
    if all(map(compiled.search, UNRELATED_MESSAGES)):
        return "matches any message, so it would load on every turn"
    return ""


@cache_up_to(2 * MILLION, size_of_texts)
def _schema_problem(source: str) -> str:
    # Imported late: it is slow to load, and a prompt in a plain file has no tools.
    from jsonschema import Draft202012Validator, SchemaError

    schema = json.loads(source)
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        return f"{error.message} at {error.json_path}"
    except RecursionError:
        return "it is nested too deeply"
    is_object = isinstance(schema, dict) and schema.get("type") == "object"
    return "" if is_object else "it does not describe an object"


def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False
