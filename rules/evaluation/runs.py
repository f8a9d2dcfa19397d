"""Starting, continuing and cancelling runs."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from governance.audit.log import record, record_system
from governance.errors import ConflictError, InvalidError, NotFoundError, TooLargeError
from governance.models import Job
from governance.roles import Actor, Permission
from rules.cases.models import Case
from rules.catalogue.prompts import lock
from rules.evaluation.calls import require_model
from rules.evaluation.models import Run, Trial
from rules.evaluation.running import schedule
from rules.models import Prompt, Release

MOST_TRIALS = 20_000
MOST_CALLS = 50_000
MOST_AT_ONCE = 10
AUTOMATIC_CAP = 2_000
"""For runs that nobody starts. One that would cost more waits for a person."""


def tests_of(prompt: Prompt) -> QuerySet[Case]:
    return prompt.cases.exclude(assertion_data=[])


def live_release(prompt: Prompt, environment: str) -> Release | None:
    return prompt.releases.filter(environments__name=environment).first()


def trial_of(case: Case, **arm: Any) -> Trial:
    copied = {"request": case.request, "assertion_data": case.assertion_data, "rules": case.rules}
    return Trial(case=case.pk, **copied, **arm)


@transaction.atomic
def start_adherence(*, actor: Actor, prompt: Prompt, environment: str = "", cap: int = 0) -> Run:
    """Test the newest release, or an environment's. With no cap it only estimates."""
    actor.require(Permission.PROPOSE)
    prompt = lock(prompt.pk)
    release = live_release(prompt, environment) if environment else _head(prompt)
    if release is None or (environment and not actor.reaches_environment(environment)):
        raise NotFoundError("There is no such environment.")
    trials = [trial_of(case) for case in tests_of(prompt)]
    return begin(actor, Run(kind=Run.Kind.ADHERENCE, release=release, cap=cap), trials)


@transaction.atomic
def start_ab(*, actor: Actor, prompt: Prompt, rules: Sequence[str] = (), cap: int = 0) -> Run:
    """Answer each rule's cases with it and without it. No `rules` means all that have cases."""
    actor.require(Permission.PROPOSE)
    prompt = lock(prompt.pk)
    release = _head(prompt)
    testable = [rule.key for rule in release.catalogue.rules if rule.layer != "L4"]
    tests = list(tests_of(prompt))
    covered = {key for case in tests for key in case.rules}.intersection(testable)
    if lacking := [key for key in rules if key not in covered]:
        raise InvalidError(
            f"{lacking[0]} is not a rule of the prompt with a case that has assertions.",
            field="rules",
        )
    chosen = set(rules) or covered
    trials = [trial_of(case) for case in tests if chosen.intersection(case.rules)]
    trials += sorted(
        (
            trial_of(case, arm=Trial.Arm.WITHOUT, without=key)
            for case in tests
            for key in chosen.intersection(case.rules)
        ),
        key=lambda trial: trial.without,
    )
    return begin(actor, Run(kind=Run.Kind.AB, release=release, cap=cap), trials)


def begin(actor: Actor | None, run: Run, trials: list[Trial]) -> Run:
    """Save a run of a locked prompt and have it estimated. It goes on if that fits its cap."""
    run.model = require_model()
    run.prompt = run.release.prompt
    if not trials:
        raise ConflictError("There is nothing to run. Give a rule a case with assertions first.")
    if len(trials) > MOST_TRIALS:
        raise TooLargeError(f"A run takes {MOST_TRIALS:,} answers at most. Choose fewer rules.")
    busy = Run.objects.filter(
        prompt=run.prompt, ended_at=None, job__state__in=[Job.State.QUEUED, Job.State.RUNNING]
    )
    if actor and busy.count() >= MOST_AT_ONCE:
        raise ConflictError(f"{MOST_AT_ONCE} runs of this prompt are under way. Let one finish.")
    run.started_by_id = actor.member_id if actor else None
    run.save()
    for trial in trials:
        trial.run = run
    Trial.objects.bulk_create(trials, batch_size=500)
    details = {"kind": run.kind, "model": run.model, "cap": run.cap}
    if actor:
        record(actor, "run.started", run, **details)
    else:
        record_system(run.prompt.tenant_id, "run.started", run, **details)
    schedule(run)
    return run


@transaction.atomic
def continue_run(*, actor: Actor, run: Run, cap: int) -> Run:
    """Let a waiting run go on, up to `cap` calls in all, and try its failed calls again."""
    actor.require(Permission.PROPOSE)
    run = _locked(run)
    if run.state != "waiting":
        raise ConflictError(f"This run is {run.state}.")
    if cap <= run.calls:
        raise InvalidError(f"It has made {run.calls:,} calls. Allow more than that.", field="cap")
    run.cap = cap
    run.save(update_fields=["cap"])
    run.trials.filter(outcome=Trial.Outcome.ERROR).update(outcome=Trial.Outcome.PENDING, detail="")
    record(actor, "run.continued", run, cap=cap)
    schedule(run)
    return run


@transaction.atomic
def cancel_run(*, actor: Actor, run: Run) -> Run:
    actor.require(Permission.PROPOSE)
    run = _locked(run)
    if run.ended_at:
        raise ConflictError(f"This run is {run.state}.")
    run.ended_at, run.cancelled = timezone.now(), True
    run.save(update_fields=["ended_at", "cancelled"])
    record(actor, "run.cancelled", run)
    return run


def _locked(run: Run) -> Run:
    lock(run.prompt_id)
    return Run.objects.get(pk=run.pk)


def _head(prompt: Prompt) -> Release:
    if prompt.head is None:
        raise ConflictError("This prompt has no release yet. Merge its first change.")
    return prompt.head
