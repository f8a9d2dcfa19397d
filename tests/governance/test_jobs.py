from contextlib import ExitStack
from datetime import timedelta
from functools import partial

import pytest
from django.urls import reverse
from django.utils import timezone

from governance.errors import InvalidError
from governance.jobs.queue import enqueue, sweep
from governance.jobs.runner import MAX_ATTEMPTS, MODEL_JOBS_AT_ONCE, run, using_language_model
from governance.models import Job
from tests.team import Team, at_once


def succeed(job):
    job.report(1, 2, "Halfway")


def refuse(job):
    raise InvalidError("No model is set.")


def crash(job):
    raise RuntimeError("private detail")


@using_language_model()
def ask_the_model(job):
    job.report(1, 1)


def queued(team, handler=succeed, *, age=timedelta(0), **fields):
    job = Job.objects.create(
        tenant=team.tenant,
        title="Checking",
        handler=f"{__name__}.{handler.__name__}",
        seen_at=timezone.now() - age,
        **fields,
    )
    return job.pk


def outcome(job_id):
    return Job.objects.values_list("state", "attempts").get(pk=job_id)


def test_a_job_runs_only_once_its_transaction_commits(team, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        job = enqueue(succeed, tenant_id=team.tenant.pk, title="Checking")
        assert outcome(job.pk) == ("queued", 0)
    assert outcome(job.pk) == ("done", 1)


@pytest.mark.django_db(transaction=True)
def test_of_four_workers_one_claims_the_job():
    job_id = queued(Team("acme"))
    at_once([partial(run, job_id)] * 4)
    assert outcome(job_id) == ("done", 1)


def test_jobs_that_wait_for_the_model_leave_a_thread_for_the_rest(team):
    job_id = queued(team, ask_the_model)
    with ExitStack() as hanging:
        for _ in range(MODEL_JOBS_AT_ONCE):
            hanging.enter_context(using_language_model())
        run(job_id)
        assert outcome(job_id) == ("queued", 0)
    run(job_id)
    assert outcome(job_id) == ("done", 1)


def test_a_refusal_fails_the_job_at_once_with_its_message(team):
    run(queued(team, refuse))
    assert Job.objects.values_list("state", "note").get() == ("failed", "No model is set.")


def test_a_crash_is_retried_up_to_a_limit_and_its_detail_stays_in_the_log(team, caplog):
    job_id = queued(team, crash)
    for _ in range(MAX_ATTEMPTS + 2):
        run(job_id)
    assert outcome(job_id) == ("failed", MAX_ATTEMPTS)
    assert "private detail" in caplog.text
    assert "private detail" not in Job.objects.get().note


@pytest.mark.parametrize(
    ("state", "attempts", "seconds", "after"),
    [
        ("queued", 0, 60, ("done", 1)),
        ("queued", 0, 0, ("queued", 0)),
        ("running", 1, 60, ("done", 2)),
        ("running", 1, 0, ("running", 1)),
        ("running", MAX_ATTEMPTS, 60, ("failed", MAX_ATTEMPTS)),
    ],
)
def test_the_sweep_resends_only_lost_and_abandoned_jobs(team, state, attempts, seconds, after):
    job_id = queued(team, age=timedelta(seconds=seconds), state=state, attempts=attempts)
    sweep()
    assert outcome(job_id) == after


def test_the_sweep_forgets_jobs_that_finished_over_a_week_ago(team):
    recent = queued(team, age=timedelta(days=6), state="done")
    queued(team, age=timedelta(days=8), state="done")
    sweep()
    assert Job.objects.get().pk == recent


def test_the_jobs_list_shows_progress(team):
    Job.objects.get(pk=queued(team, state="running")).report(3, 4, "Rule 3 of 4")
    shown = team.pages("viewer").get(reverse("admin:governance_job_changelist")).text
    assert 'value="75"' in shown
    assert "Rule 3 of 4" in shown
