"""The life of the large prompt: reading it, changing it, importing, slimming and testing it."""

from django.utils import timezone

from rules.coverage.models import Report
from rules.models import Change, Rule
from tests.benchmarks.everything import prose
from tests.benchmarks.everything.installation import SLUG
from tests.benchmarks.harness import ANSWERS, EXCEPTION

REASON = {"reason": "It is a benchmark."}
HTMX = {"HX-Request": "true"}


def reading(visit):
    head = visit.prompt.head
    for name in ("home", "import", "new-prompt", "api-prompts"):
        visit.get(name)
    for model in ("prompt", "rule", "change"):
        visit.get(f"admin:rules_{model}_changelist")
    visit.get("admin:rules_rule_changelist", params={"q": "record"}, note="a search")
    for name in ("prompt", "changes", "releases", "prompt-settings", "retirement", "triage"):
        visit.get(name, SLUG)
    for name in ("slim", "emergency", "purge", "archive", "starter"):
        visit.get(name, SLUG)
    for name in ("prompt", "catalogue", "rules", "changes", "releases", "environments"):
        visit.get(f"api-{name}", SLUG)
    visit.get("api-retirement", SLUG)
    visit.get("prompt", SLUG, params={"q": "record"}, note="a search")
    for name in ("rule", "api-rule", "api-rule-history"):
        visit.get(name, SLUG, "r6")
    visit.get("editor", SLUG, "rule", params={"key": "r6"})
    typed = {"key": "new", "body": "Be brief.", "priority": "P1-CORE"}
    visit.post("editor", SLUG, "rule", data=typed, headers=HTMX, read=True, note="typing")
    for name in ("release", "promote", "api-release"):
        visit.get(name, SLUG, head.number)
    visit.get("release", SLUG, head.number, params={"against": 1}, note="every rule differs")
    for name in ("rollback", "api-environment", "api-moves"):
        visit.get(name, SLUG, "production")
    visit.get("api-fingerprint", head.fingerprint)
    visit.get("change", head.change_id, note="merged")


def health(visit):
    visit.send("GET", "api-health", SLUG)
    visit.get("health", SLUG)
    first, second, *_ = visit.send("GET", "api-health", SLUG).json()["findings"]
    visit.post("api-waive", SLUG, json={"finding": first["id"], **REASON})
    visit.post("health-waive", SLUG, data={"finding": second["id"], **REASON})


def propose(visit, key, body=None):
    edits = [{"op": "edit", "rule": {"key": key, "body": body or prose.instruction(visit.chance)}}]
    body = {"title": "Reword", "answers": ANSWERS, "edits": edits}
    return visit.post("api-changes", SLUG, json=body).json()["id"]


def reviewing(visit):
    change = propose(visit, "r10", "Write to ana@bank.ch with key AKIAQ3EGRT5HJ7KLM2NP.")
    found = visit.send("GET", "api-change", change).json()["findings"]
    secret = next(finding["id"] for finding in found if finding["check"] == "secret")
    visit.post("api-change-waive", change, json={"finding": secret, **REASON})
    edits = [{"op": "edit", "rule": {"key": "r10", "body": "Be brief. " * 30}}]
    revision = visit.send("PATCH", "api-change", change, json={"edits": edits}).json()["revision"]
    for name in ("change", "cache-cost", "change-coverage", "second-opinion"):
        visit.get(name, change)
    visit.get("api-change-coverage", change)
    visit.post("change-action", change, "comment", data={"text": "Why?"}, note="comment")
    visit.post("api-change-comments", change, json={"text": "It is shorter."})
    visit.get("api-change-comments", change)
    visit.post("api-change-rebase", change)
    visit.post("api-change-exception", change, json=EXCEPTION)
    for verdict in ("request-changes", "approve"):
        visit.post(f"api-change-{verdict}", change, json={"revision": revision})
    release = visit.post("api-change-merge", change).json()["release"]
    visit.send("PUT", "api-environment", SLUG, "production", json={"release": release})
    visit.post("api-change-close", visit.post("api-change-revert", change).json()["id"])
    visit.post("api-rollback", SLUG, "production", json=REASON)
    visit.send("DELETE", "api-release", SLUG, 2)
    urgent = {"key": "urgent", "body": "Never promise a refund."}
    visit.post("api-emergency", SLUG, json={"rule": urgent, **REASON})
    visit.send("PATCH", "api-rule", SLUG, "r6", json={"review_on": str(timezone.localdate())})
    version = Rule.history.filter(prompt=visit.prompt, key="r10").earliest("history_id")
    visit.post("restore", SLUG, "r10", version.pk)
    visit.post("retirement-propose", SLUG, "r15")
    visit.post("api-retire", SLUG, "r25")
    visit.post("api-purge", SLUG, json={"secret": "AKIAQ3EGRT5HJ7KLM2NP"})
    visit.post("api-prompts", json={"slug": "brief"})
    visit.send("DELETE", "api-prompt", "brief")


def importing(visit):
    note = "every rule new"
    files = {"file": ("prompt.md", prose.document(visit.size.rules).encode())}
    change = visit.post("api-import", "imported", files=files).json()["id"]
    visit.get("change", change, note=note)
    visit.get("api-change", change, note=note)
    adoption = {"revision": 1, **ANSWERS, **EXCEPTION}
    visit.post("change-action", change, "go_live", data=adoption, note="go live")
    exported = visit.send("GET", "api-catalogue", SLUG).json()
    exported["catalogue"]["rules"][11]["body"] = prose.instruction(visit.chance)
    pushed = {"catalogue": exported["catalogue"], "base": exported["fingerprint"]}
    visit.post("api-push", SLUG, json=pushed)


def slimming(visit):
    change = visit.post("api-slim", SLUG, json={"target": 5_000}).json()["id"]
    for name in ("workbench", "workbench-coverage"):
        visit.get(name, change)
    for name in ("change", "cache-cost", "change-coverage", "change-savings"):
        visit.get(name, change, note="a slimming")
    moved = next(e.key for e in Change.objects.get(pk=change).edits if e.kind == "rule")
    visit.post("workbench-move", change, data={"move": f"L1:{moved}"}, headers=HTMX)
    visit.post("api-change-close", change)


def cases(visit):
    visit.send("GET", "api-coverage", SLUG, note="unscored")
    for name in ("cases", "case-new", "cases-upload", "api-cases", "coverage", "api-coverage"):
        visit.get(name, SLUG)
    missed = Report.objects.get(prompt=visit.prompt, change=None).figures["misses"]
    first, second, third, fourth = (miss["case"] for miss in missed[:4])
    for name in ("case", "api-case"):
        visit.get(name, SLUG, first)
    visit.post("teach", SLUG, first)
    change = visit.prompt.changes.first().pk
    visit.post("change-teach", SLUG, second, change)
    visit.post("api-change-examples", change, json={"case": third})
    visit.post("api-change-close", change, note="a small one")
    case = visit.post("api-cases", SLUG, json={"message": "Hello", "rules": ["r7"]}).json()["id"]
    visit.send("PATCH", "api-case", SLUG, case, json={"title": "A greeting"})
    visit.send("DELETE", "api-case", SLUG, case)
    visit.post("cases-delete", SLUG, data={"case": fourth})
    messages = (f"{prose.words(visit.chance, 12)},OK" for _ in range(visit.size.cases))
    files = {"file": ("cases.csv", "\n".join(["message,contains", *messages]).encode())}
    visit.post("api-cases-upload", "small1", files=files)


def evaluating(visit):
    """Whole runs are of a small prompt. The model is a script that answers at once."""
    visit.get("evidence", SLUG)
    visit.get("api-evidence", SLUG)
    run = visit.post("api-run-adherence", SLUG, json={}).json()["id"]
    for name in ("run", "api-run", "api-run-trials"):
        visit.get(name, run)
    visit.get("api-runs", SLUG)
    visit.post("api-run-continue", run, json={"cap": 1})
    visit.post("run-continue", run, data={"cap": 2})
    visit.post("api-run-cancel", run)
    visit.post("api-run-ab", SLUG, json={"rules": visit.prompt.cases.first().rules})

    tested = {"message": "Hi", "rules": ["r4"], "assertions": [{"kind": "contains", "value": "OK"}]}
    visit.post("api-cases", "small2", json=tested | {"regression": True})
    visit.post("run-cancel", visit.post("api-run-adherence", "small2", json={}).json()["id"])
    visit.post("run-adherence", "small2")
    visit.post("run-ab", "small2")
    breaking = {"title": "Break", "edits": [{"op": "edit", "rule": {"key": "r4", "body": "FAIL"}}]}
    change = visit.post("api-changes", "small2", json=breaking, note="a small prompt").json()["id"]
    visit.post("run-regression", change)
    for name, body in (("run-accept", "data"), ("api-run-accept", "json")):
        run = visit.post("api-run-regression", change, json={"cap": 10}).json()["id"]
        visit.post(name, run, **{body: REASON})
