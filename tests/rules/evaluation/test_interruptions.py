import os
import subprocess
import sys
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from governance.jobs import queue
from governance.models import Job
from rules.evaluation import runs
from rules.evaluation.models import KeptReply, Run
from rules.releases.purge import purge_secret
from tests.rules.evaluation.lab import obedient

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def lab(committed_lab):
    return committed_lab


def test_cancelling_stops_the_spending(lab):
    actor = lab.flow.team.actor("author")

    def cancel_at_the_second(asked):
        if len(lab.model.asked) == 2:
            runs.cancel_run(actor=actor, run=Run.objects.get())
            connection.close()
        return obedient(asked)

    lab.model.script = cancel_at_the_second
    lab.cases(5, "signature")
    run = lab.run()
    assert (run["state"], run["scores"], len(lab.model.asked)) == ("cancelled", [], 2)
    assert lab.api.post(f"runs/{run['id']}/continue", {"cap": 9}).status_code == 409


def test_a_killed_worker_loses_no_case_and_counts_none_twice(lab, monkeypatch):
    def kill_at_the_fourth(asked):
        if len(lab.model.asked) == 4:
            worker.kill()
        return obedient(asked)

    lab.model.script = kill_at_the_fourth
    lab.cases(8, "signature")
    with monkeypatch.context() as patch:
        patch.setattr(queue.run_job, "delay", lambda job_id: None)
        run = lab.run()
    job = Run.objects.get().job
    name = connection.settings_dict["NAME"]
    server = os.environ.get("DATABASE_URL", "sqlite:///").rpartition("/")[0]
    code = f"import django; django.setup(); from governance.jobs.runner import run; run({job.pk})"
    environ = {"DJANGO_SETTINGS_MODULE": "governance.settings", "DATABASE_URL": f"{server}/{name}"}
    worker = subprocess.Popen(
        [sys.executable, "-c", code], env=os.environ | lab.model.environ | environ
    )
    assert worker.wait(60) == -9
    assert lab.read(run)["progress"] == {"done": 3, "total": 8}

    Job.objects.update(seen_at=timezone.now() - timedelta(minutes=1))
    queue.sweep()
    run = lab.read(run)
    assert (run["state"], run["passed"], run["scores"][0]["cases"]) == ("done", 8, 8)
    assert [asked.user[12] for asked in lab.model.asked] == list("012334567")


def test_a_run_under_way_cannot_bring_a_purged_secret_back(lab):
    admin, prompt = lab.flow.team.actor("admin"), lab.flow.prompt

    def purge_while_answering(asked):
        purge_secret(actor=admin, prompt=prompt, secret="hunter2hunter2")
        connection.close()
        return "The code is hunter2hunter2."

    lab.model.script = purge_while_answering
    lab.cases(2, "signature")
    run = lab.run()
    assert (run["state"], len(lab.model.asked)) == ("cancelled", 1)
    assert "hunter2" not in str([lab.trials(run), list(KeptReply.objects.values())])
