"""How much text is sent, against how much may be."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from charter_client.catalogue import Catalogue
from charter_client.render import entry_point_sizes, resident_text
from rules.checks.finding import Finding
from rules.checks.reporting import ERROR, WARNING, report
from rules.checks.scope import Scope

SCENARIO_LIMIT = 3_000
SUBJECTS = {"resident": "The resident text is", "prefix": "The largest entry point adds"}


@dataclass(frozen=True)
class Measure:
    size: int
    limit: int

    @property
    def exceeded(self) -> bool:
        return self.size > self.limit


def measure(catalogue: Catalogue) -> dict[str, Measure]:
    settings = catalogue.settings
    return {
        "resident": Measure(len(resident_text(catalogue)), settings.resident_budget),
        "prefix": Measure(max(entry_point_sizes(catalogue).values()), settings.prefix_budget),
    }


def check(scope: Scope) -> Iterator[Finding]:
    before = measure(scope.other) if scope.other else {}
    for name, now in measure(scope.catalogue).items():
        if now.exceeded and (name not in before or now.size > before[name].size):
            yield report(
                "budget",
                ERROR,
                f"{SUBJECTS[name]} {now.size:,} characters, "
                f"{now.size - now.limit:,} over the {name} budget of {now.limit:,}.",
                advice="Shorten or retire rules, or move them to where they load only when needed.",
                about=[name, f"{now.size} of {now.limit}"],
            )
    yield from _large_scenarios(scope)
    yield from _rules_beyond_the_turn_budget(scope)


def _large_scenarios(scope: Scope) -> Iterator[Finding]:
    before = _scenario_sizes(scope.other) if scope.other else Counter()
    for key, size in _scenario_sizes(scope.catalogue).items():
        if size > max(SCENARIO_LIMIT, before[key]):
            yield report(
                "budget",
                WARNING,
                f"Scenario {key} holds {size:,} characters, more than {SCENARIO_LIMIT:,}.",
                advice="Split the scenario, or move its details to L3 rules with triggers.",
                about=[f"scenario {key}", str(size)],
            )


def _scenario_sizes(catalogue: Catalogue) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for rule in catalogue.rules:
        if rule.layer == "L2":
            sizes[rule.scenario] += len(rule.body)
    return sizes


def _rules_beyond_the_turn_budget(scope: Scope) -> Iterator[Finding]:
    limit = scope.catalogue.settings.turn_budget
    for rule in scope.catalogue.rules:
        if rule.layer == "L3" and len(rule.body) > limit:
            yield report(
                "budget",
                WARNING,
                f"This rule is longer than the turn budget of {limit:,} characters, "
                "so a message cannot load it whole.",
                advice="Split it into smaller rules.",
                about=[rule.body],
                rules=[rule.key],
                quotes=[rule.body],
            )
