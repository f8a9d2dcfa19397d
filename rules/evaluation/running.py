"""A run's job. Each trial's row is its progress, so after a crash it goes on where it was."""

import time
from collections.abc import Iterator
from functools import cache
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from charter_client.request import RequestError
from governance.errors import ConflictError
from governance.jobs.queue import enqueue
from governance.jobs.runner import using_language_model
from governance.language_model import LanguageModelError
from governance.models import Job
from rules.evaluation.assistant import Assistant
from rules.evaluation.calls import Caller, Estimator
from rules.evaluation.models import Run, Trial
from rules.evaluation.scoring import conclude, repeats_wanted
from rules.review.edits import apply

SHIFT_SECONDS = 60.0
"""After this long a run goes to the back of the queue, so that it cannot hold up other jobs."""
MOST_FAILURES_IN_A_ROW = 5


def schedule(run: Run) -> None:
    run.job = enqueue(
        run_job, tenant_id=run.prompt.tenant_id, title=run.get_kind_display(), run_id=run.pk
    )
    run.save(update_fields=["job"])


@using_language_model()
def run_job(job: Job, run_id: int) -> None:
    run = Run.objects.filter(pk=run_id, job=job, ended_at=None).first()
    if run is None:
        return
    if run.change and (not run.change.is_open or run.change.edited_in != run.edited_in):
        raise ConflictError("The change has moved on since this run began.")
    examiner = Examiner(run)
    if run.estimated_calls is None and _estimate(run, examiner) > run.cap:
        return
    caller = Caller(run, ended_at=None)
    shift_ends, failures = time.monotonic() + SHIFT_SECONDS, 0
    for trial in _pending(run):
        try:
            result, failures = examiner.examine(trial, caller), 0
        except LanguageModelError as error:
            result = {"outcome": Trial.Outcome.ERROR, "detail": error.message}
            failures += 1
            if failures == MOST_FAILURES_IN_A_ROW:
                raise
        if not _unanswered(run).filter(pk=trial.pk, run__ended_at=None).update(**result):
            return
        if time.monotonic() > shift_ends and not failures:
            with transaction.atomic():
                schedule(run)
            return
    conclude(run)


class Examiner:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._assistant = cache(self._build)

    def examine(self, trial: Trial, caller: Caller) -> dict[str, Any]:
        """The fields that the trial ends with."""
        # A weekly run watches for drift in the model, which a kept answer would hide.
        sample = f"run {self._run.pk}" if self._run.kind == Run.Kind.WEEKLY else trial.sample
        assistant = self._assistant(trial.arm == Trial.Arm.PRODUCTION)
        without = frozenset({trial.without} - {""})
        try:
            answer = assistant.answer(trial.request, caller, without=without, sample=sample)
        except RequestError as error:
            return {"outcome": Trial.Outcome.ERROR, "detail": str(error)}
        unmet = answer.unmet(trial.assertions, caller)
        return {
            "outcome": Trial.Outcome.FAILED if unmet else Trial.Outcome.PASSED,
            "answer": answer.text,
            "detail": "\n".join(f"Expected: the answer {assertion}." for assertion in unmet),
            "loaded": [key for key in trial.rules if key in answer.rules],
        }

    def _build(self, production: bool) -> Assistant:
        run = self._run
        if production and run.production:
            return Assistant(run.prompt, run.production.catalogue)
        catalogue = run.release.catalogue
        return Assistant(
            run.prompt, apply(catalogue, run.change.edits) if run.change else catalogue
        )


def _estimate(run: Run, examiner: Examiner) -> int:
    estimator = Estimator(run)
    for trial in list(run.trials.all()):
        try:
            examiner.examine(trial, estimator)
        except LanguageModelError:
            continue
    run.estimated_calls = len(estimator.tokens)
    run.estimated_tokens = sum(estimator.tokens.values())
    run.save(update_fields=["estimated_calls", "estimated_tokens"])
    return run.estimated_calls


def _unanswered(run: Run) -> QuerySet[Trial]:
    return run.trials.filter(outcome=Trial.Outcome.PENDING)


def _pending(run: Run) -> Iterator[Trial]:
    yield from list(_unanswered(run))
    Trial.objects.bulk_create(repeats_wanted(run), ignore_conflicts=True)
    yield from list(_unanswered(run))
