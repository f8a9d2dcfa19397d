from rules.models import Rule
from tests.url_access import ADMINS, AUTHORS, MEMBERS, PIPELINE, REVIEWERS, Access
from tests.workflow import EXCEPTION, Workflow, add, edit

READERS, PROPOSERS = MEMBERS | PIPELINE, AUTHORS | PIPELINE
REASON = {"reason": "Because."}


def table(team):
    flow = Workflow(team)
    flow.ship(add("tone"))
    merged = {"id": flow.ship(edit("tone", body="Be warm."))["id"]}
    change = {"id": flow.propose(add("brevity"))["id"]}
    prompt = {"slug": flow.slug}
    rule, release = prompt | {"key": "tone"}, prompt | {"number": 1}
    environment = prompt | {"name": "production"}
    version = rule | {"version": Rule.history.filter(prompt=flow.prompt).earliest("history_id").pk}
    verdict, waiver = {"revision": 1}, {"finding": "none", **REASON}
    emergency = {"rule": {"key": "urgent", "body": "Stop."}, **REASON}

    def action(name, allowed):
        return Access("change-action", allowed, "post", change | {"name": name})

    return [
        Access("api-prompts", READERS),
        Access("api-prompts", PROPOSERS, "post", data={"slug": "new"}),
        *(
            Access(f"api-{name}", READERS, kwargs=prompt)
            for name in (
                "prompt",
                "catalogue",
                "health",
                "rules",
                "changes",
                "releases",
                "environments",
            )
        ),
        Access("api-prompt", ADMINS, "delete", prompt),
        Access("api-waive", REVIEWERS, "post", prompt, waiver),
        Access("api-purge", ADMINS, "post", prompt, {"secret": "not-in-the-prompt"}),
        # These two create the prompt in the caller's own tenant.
        Access("api-import", PROPOSERS, "post", prompt, owned=False),
        Access("api-push", PROPOSERS, "post", prompt, owned=False),
        Access("api-rule", READERS, kwargs=rule),
        Access("api-rule", AUTHORS, "patch", rule, {"review_on": "2030-01-01"}),
        Access("api-rule-history", READERS, kwargs=rule),
        Access("api-changes", PROPOSERS, "post", prompt, {"title": "New", "edits": [add("new")]}),
        Access("api-emergency", REVIEWERS, "post", prompt, emergency),
        Access("api-change", READERS, kwargs=change),
        Access("api-change", PROPOSERS, "patch", change, {"title": "Renamed"}),
        Access("api-change-comments", READERS, kwargs=change),
        Access("api-change-comments", PROPOSERS, "post", change, {"text": "Hm."}),
        Access("api-change-rebase", PROPOSERS, "post", change),
        Access("api-change-close", AUTHORS, "post", change),
        Access("api-change-approve", REVIEWERS, "post", change, verdict),
        Access("api-change-request-changes", REVIEWERS, "post", change, verdict),
        Access("api-change-exception", ADMINS, "post", change, EXCEPTION),
        Access("api-change-waive", REVIEWERS, "post", change, waiver),
        Access("api-change-merge", AUTHORS, "post", change),
        Access("api-change-revert", PROPOSERS, "post", merged),
        Access("api-release", READERS, kwargs=release),
        Access("api-release", REVIEWERS, "delete", release),
        Access("api-fingerprint", READERS, kwargs={"fingerprint": flow.bundle()["fingerprint"]}),
        Access("api-environment", READERS, kwargs=environment),
        Access("api-environment", REVIEWERS, "put", environment, {"release": 1}),
        Access("api-rollback", REVIEWERS, "post", environment, REASON),
        Access("api-moves", READERS, kwargs=environment),
        Access("import", AUTHORS),
        Access("new-prompt", AUTHORS),
        *(
            Access(name, MEMBERS, kwargs=prompt)
            for name in ("prompt", "changes", "releases", "health", "prompt-settings")
        ),
        Access("rule", MEMBERS, kwargs=rule),
        Access("rule", AUTHORS, "post", rule),
        Access("restore", AUTHORS, "post", version),
        *(
            Access("editor", AUTHORS, kwargs=prompt | {"kind": kind})
            for kind in ("rule", "scenario", "tool", "settings")
        ),
        Access("release", MEMBERS, kwargs=release),
        Access("promote", REVIEWERS, "post", release),
        Access("rollback", REVIEWERS, kwargs=environment),
        Access("health-waive", REVIEWERS, "post", prompt),
        Access("emergency", REVIEWERS, kwargs=prompt),
        Access("purge", ADMINS, kwargs=prompt),
        Access("archive", ADMINS, "post", prompt),
        Access("change", MEMBERS, kwargs=change),
        *(
            action(name, AUTHORS)
            for name in (
                "answers",
                "title",
                "drop",
                "rebase",
                "close",
                "comment",
                "revert",
                "merge",
            )
        ),
        *(action(name, REVIEWERS) for name in ("approve", "object", "waive", "go_live")),
        action("exception", ADMINS),
        *(
            Access(f"admin:rules_{model}_changelist", MEMBERS)
            for model in ("prompt", "rule", "change")
        ),
    ]
