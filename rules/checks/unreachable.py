"""Rules that nothing can load, and references to what is not there."""

import re
from collections.abc import Iterator

from charter_client.catalogue import Catalogue, Rule
from charter_client.variables import PLACEHOLDER
from rules.checks.finding import Finding
from rules.checks.language.sentences import line_at, prose
from rules.checks.reporting import WARNING, report
from rules.checks.scope import Scope

REFERENCE = re.compile(
    r"""(?:\b(?:[Ss]ee|[Ff]ollow|[Pp]er|[Aa]pply|in|under|to) (?:the )?(?:rule|scenario) """
    r"""(?=[`"'“]|\w++[._-]\w)|\bload_spec(?:\(| with | for )(?=[`"'“]))"""
    r"""[`"'“]?(?P<key>[^\W\d][\w-]*+(?:\.[\w-]++)*+)(?! \w+[`"'”])"""
)


def check(scope: Scope) -> Iterator[Finding]:
    catalogue = scope.catalogue
    keys = {*catalogue.rules_by_key, *(scenario.key for scenario in catalogue.scenarios)}
    # Every rule is read, since retiring one rule or variable breaks references in others.
    for rule in catalogue.rules:
        for message, advice, quote in _faults(rule, catalogue, keys):
            yield report(
                "unreachable",
                WARNING,
                message,
                advice=advice,
                about=[message, rule.body],
                rules=[rule.key],
                quotes=[quote],
            )


def _faults(rule: Rule, catalogue: Catalogue, keys: set[str]) -> Iterator[tuple[str, str, str]]:
    """The message, advice and quote of each."""
    if rule.layer == "L3" and not (rule.triggers or rule.examples or rule.scenario):
        advice = "Give it a trigger, example requests or a scenario."
        yield "Nothing loads this L3 rule.", advice, rule.body
    if rule.replies and not rule.triggers:
        yield "Nothing leads to this rule's ready replies.", "Give it a trigger.", rule.body
    text = prose(rule.body)
    if missing := sorted({match["key"] for match in REFERENCE.finditer(text)} - keys):
        message = f"This rule refers to {', '.join(missing[:5])}, which is no rule or scenario."
        yield message, "Correct the key, or take it out.", line_at(text, text.find(missing[0]))
    settings = catalogue.settings
    names = {name for name in PLACEHOLDER.findall(text) if name.isidentifier()}
    if undeclared := sorted(names - {*settings.variables, *settings.turn_variables}):
        message = (
            f"No variable is declared for {', '.join(undeclared[:5])}, so it is sent as written."
        )
        advice = "Declare it in the settings, unless your own code fills it in."
        yield message, advice, line_at(text, text.find(undeclared[0]))
