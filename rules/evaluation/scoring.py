"""From a run's trials to what it shows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy

from django.db import transaction
from django.utils import timezone

from charter_client.bundle_format import canonical
from charter_client.catalogue import SAFETY
from governance.audit.log import record_system
from rules.catalogue.prompts import lock
from rules.evaluation.models import Run, Score, Trial
from rules.evaluation.statistics import Verdict, cases_needed, verdicts
from rules.evaluation.verification import rule_digest, settle

REPEATS = (1, 2)
"""Further samples of a case that a change seems to break, since a model's answers vary."""


@transaction.atomic
def conclude(run: Run) -> None:
    prompt = lock(run.prompt_id)
    if not Run.objects.filter(pk=run.pk, ended_at=None).exists():
        return
    trials = list(run.trials.defer("answer", "detail"))
    first = [t.outcome for t in trials if t.arm == Trial.Arm.TESTED and not t.sample]
    run.passed, run.failed = first.count(Trial.Outcome.PASSED), first.count(Trial.Outcome.FAILED)
    run.errors = sum(not trial.judged for trial in trials)
    if run.kind == Run.Kind.REGRESSION:
        run.broken = _turned(trials, was=Trial.Outcome.PASSED, now=Trial.Outcome.FAILED)
        run.fixed = _turned(trials, was=Trial.Outcome.FAILED, now=Trial.Outcome.PASSED)
    elif run.kind == Run.Kind.ADHERENCE:
        Score.objects.bulk_create(_scores(run, _by_rule(trials, Trial.Arm.TESTED)))
    elif run.kind == Run.Kind.AB:
        settle(prompt, Score.objects.bulk_create(_compared(run, trials)))
    run.ended_at = timezone.now()
    run.save(update_fields=["passed", "failed", "errors", "broken", "fixed", "ended_at"])
    counts = {"passed": run.passed, "failed": run.failed, "errors": run.errors}
    record_system(prompt.tenant_id, "run.finished", run, **counts)


def repeats_wanted(run: Run) -> Iterator[Trial]:
    if run.kind != Run.Kind.REGRESSION:
        return
    first = list(run.trials.filter(sample=0))
    suspects = set(_turned(first, was=Trial.Outcome.PASSED, now=Trial.Outcome.FAILED))
    for trial in first:
        for sample in REPEATS if trial.case in suspects else ():
            repeat = copy(trial)
            repeat.pk, repeat.sample, repeat.outcome = None, sample, Trial.Outcome.PENDING
            repeat.answer = repeat.detail = ""
            yield repeat


def _turned(trials: Iterable[Trial], *, was: str, now: str) -> list[int]:
    """The cases whose every sample had one outcome in production, and the other after a change."""
    seen = defaultdict(set)
    for trial in trials:
        seen[trial.case].add((trial.arm, trial.outcome))
    turn = {(Trial.Arm.PRODUCTION, was), (Trial.Arm.TESTED, now)}
    return [case for case, outcomes in seen.items() if outcomes == turn]


def _by_rule(trials: Iterable[Trial], arm: str) -> defaultdict[str, list[Trial]]:
    grouped = defaultdict(list)
    for trial in trials:
        if trial.arm == arm:
            for key in [trial.without] if trial.without else trial.rules:
                grouped[key].append(trial)
    return grouped


def _passes(trials: Iterable[Trial]) -> dict[bytes, bool]:
    """By request: cases that ask the same thing share one answer, so they count once."""
    grouped = defaultdict(list)
    for trial in trials:
        grouped[canonical(trial.request)].append(trial)
    return {
        request: all(trial.outcome == Trial.Outcome.PASSED for trial in group)
        for request, group in grouped.items()
        if all(trial.judged for trial in group)
    }


def _scores(run: Run, tested: dict[str, list[Trial]]) -> Iterator[Score]:
    for rule in run.release.catalogue.rules:
        if trials := tested.get(rule.key):
            passes = _passes(trials)
            yield Score(
                run=run,
                key=rule.key,
                rule_digest=rule_digest(rule),
                safety=rule.priority == SAFETY,
                model_judged=any(a.model_judged for trial in trials for a in trial.assertions),
                cases=len(passes),
                passed=sum(passes.values()),
            )


def _compared(run: Run, trials: list[Trial]) -> list[Score]:
    tested, ablated = _by_rule(trials, Trial.Arm.TESTED), _by_rule(trials, Trial.Arm.WITHOUT)
    scores = list(_scores(run, {key: tested[key] for key in ablated}))
    for score in scores:
        present = _passes(trial for trial in tested[score.key] if score.key in trial.loaded)
        absent = _passes(ablated[score.key])
        pairs = [
            (passed, absent[request]) for request, passed in present.items() if request in absent
        ]
        score.paired, score.unloaded = len(pairs), score.cases - len(present)
        score.helped, score.hurt = pairs.count((True, False)), pairs.count((False, True))
    reached = verdicts({score.key: score.pairs for score in scores})
    for score in scores:
        score.verdict = reached[score.key]
        # A safety rule guards against requests that nobody thought to test, so no number of
        # cases in which it makes no difference settles anything.
        if score.safety and score.verdict == Verdict.RETIRE:
            score.verdict = Verdict.INCONCLUSIVE
        elif score.verdict == Verdict.INCONCLUSIVE and (score.helped or not score.safety):
            score.cases_needed = cases_needed(score.pairs, rules=len(scores))
    return scores
