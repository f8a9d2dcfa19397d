"""The steps of review, taken over the API by a team of one author, one reviewer and one admin."""

from functools import cached_property

from django.core.files.uploadedfile import SimpleUploadedFile

from rules.models import Prompt

ANSWERS = {"necessity": "Every turn.", "effectiveness": "Tested.", "retirement": "Next year."}
EXCEPTION = {"reason": "To be slimmed.", "expires_on": "2099-01-01"}


def add(key, body=None, priority="P1-CORE", **fields):
    rule = {"key": key, "body": body or f"Mind the {key}.", "priority": priority, **fields}
    return {"op": "add", "rule": rule}


def edit(key, **fields):
    return {"op": "edit", "rule": {"key": key, **fields}}


def retire(key):
    return {"op": "retire", "rule": {"key": key}}


def ok(response, status=200):
    assert response.status_code == status, response.content
    return response.json()


def codes(change):
    return {blocker["code"] for blocker in change["blockers"]}


class Workflow:
    def __init__(self, team, slug="support"):
        self.team, self.slug, self.path = team, slug, f"prompts/{slug}"
        self.author, self.reviewer = team.api("author"), team.api("reviewer")
        self.admin = team.api("admin")
        ok(self.author.post("prompts", {"slug": slug}), 201)

    @property
    def prompt(self):
        return Prompt.objects.get(tenant=self.team.tenant, slug=self.slug)

    @cached_property
    def pipeline(self):
        return self.team.api("pipeline")

    def propose(self, *edits, by=None, answers=ANSWERS):
        body = {"title": "A change", "answers": answers, "edits": list(edits)}
        return self.read(ok((by or self.author).post(f"{self.path}/changes", body), 201))

    def upload(self, text, name="prompt.md", by=None):
        file = SimpleUploadedFile(name, text if isinstance(text, bytes) else text.encode())
        return (by or self.author).post(f"{self.path}/import", {"file": file}, format="multipart")

    def read(self, change):
        return ok(self.author.get(f"changes/{change['id']}"))

    def act(self, client, change, action, **body):
        return client.post(f"changes/{change['id']}/{action}", body)

    def approve(self, change, by=None):
        revision = self.read(change)["revision"]
        return self.act(by or self.reviewer, change, "approve", revision=revision)

    def merge(self, change):
        """Give the change whatever its blockers ask for, and merge it."""
        change = ok(self.author.patch(f"changes/{change['id']}", {"answers": ANSWERS}))
        if "budget" in codes(change):
            ok(self.act(self.admin, change, "exception", **EXCEPTION))
        if "approval" in codes(ok(self.approve(change))):
            ok(self.approve(change, self.admin))
        return ok(self.act(self.author, change, "merge"))

    def promote(self, number, environment="production"):
        return self.reviewer.put(f"{self.path}/environments/{environment}", {"release": number})

    def ship(self, *edits):
        """Propose, merge and promote; returns the merged change."""
        return self._live(self.merge(self.propose(*edits)))

    def ship_text(self, text, name="prompt.md"):
        return self._live(self.merge(ok(self.upload(text, name), 201)))

    def _live(self, change):
        ok(self.promote(change["release"]))
        return change

    def bundle(self, **query):
        return ok(self.pipeline.get(f"{self.path}/bundle", query))

    def rules(self):
        listed = ok(self.author.get(f"{self.path}/rules", {"limit": 2000}))
        return {rule["key"]: rule for rule in listed["results"]}
