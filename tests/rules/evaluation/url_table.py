from rules.evaluation.models import Run
from tests.url_access import AUTHORS, MEMBERS, PIPELINE, REVIEWERS, Access
from tests.workflow import Workflow, add

READERS, PROPOSERS = MEMBERS | PIPELINE, AUTHORS | PIPELINE


def table(team):
    flow = Workflow(team, "evaluated")
    flow.ship(add("greeting"))
    prompt, change = {"slug": flow.slug}, {"id": flow.propose(add("farewell"))["id"]}
    waiting = Run.objects.create(prompt=flow.prompt, release=flow.prompt.head, kind="ab", cap=0)
    run, reason = {"id": waiting.pk}, {"reason": "Intended."}
    return [
        Access("evidence", MEMBERS, kwargs=prompt),
        Access("run-adherence", AUTHORS, "post", prompt),
        Access("run-ab", AUTHORS, "post", prompt),
        Access("run-regression", AUTHORS, "post", change),
        Access("second-opinion", MEMBERS, kwargs=change),
        Access("second-opinion", AUTHORS, "post", change),
        Access("run", MEMBERS, kwargs=run),
        Access("run-continue", AUTHORS, "post", run),
        Access("run-cancel", AUTHORS, "post", run),
        Access("run-accept", REVIEWERS, "post", run, reason),
        Access("api-evidence", READERS, kwargs=prompt),
        Access("api-runs", READERS, kwargs=prompt),
        Access("api-run-adherence", PROPOSERS, "post", prompt),
        Access("api-run-ab", PROPOSERS, "post", prompt),
        Access("api-run-regression", PROPOSERS, "post", change),
        Access("api-run", READERS, kwargs=run),
        Access("api-run-trials", READERS, kwargs=run),
        Access("api-run-continue", PROPOSERS, "post", run),
        Access("api-run-cancel", PROPOSERS, "post", run),
        Access("api-run-accept", REVIEWERS, "post", run, reason),
    ]
