"""What is known about each rule: its tests, its newest adherence and its newest verdict."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Max, QuerySet

from rules.evaluation.models import Score
from rules.evaluation.runs import tests_of
from rules.evaluation.verification import Staleness
from rules.models import Prompt


@dataclass(frozen=True)
class Evidence:
    key: str
    tests: int
    adherence: Score | None
    adherence_stale: str
    ab: Score | None
    ab_stale: str


def evidence_of(prompt: Prompt) -> list[Evidence]:
    """For each rule that has a test or a score, in the prompt's order."""
    tests = Counter(
        key for keys in tests_of(prompt).values_list("rules", flat=True) for key in keys
    )
    scores = Score.objects.filter(run__prompt=prompt)
    measured = _newest(scores.filter(cases__gt=0))
    compared = _newest(scores.exclude(verdict="").filter(cases__gt=0))
    staleness = Staleness(prompt)

    def with_staleness(score: Score | None) -> tuple[Score | None, str]:
        return score, staleness.of(score) if score else ""

    return [
        Evidence(
            rule.key,
            tests[rule.key],
            *with_staleness(measured.get(rule.key)),
            *with_staleness(compared.get(rule.key)),
        )
        for rule in prompt.catalogue.rules
        if rule.layer != "L4" and (tests[rule.key] or rule.key in measured)
    ]


def _newest(scores: QuerySet[Score]) -> dict[str, Score]:
    last = scores.order_by().values("key").annotate(last=Max("pk")).values("last")
    return {score.key: score for score in Score.objects.filter(pk__in=last).select_related("run")}
