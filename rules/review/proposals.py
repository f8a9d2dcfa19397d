"""Changes made from a whole catalogue: an imported file, a pushed folder or an earlier release."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from charter_client.catalogue import Catalogue
from governance.errors import ConflictError, InvalidError
from governance.roles import Actor, Permission
from rules.catalogue.prompts import ensure_prompt, lock
from rules.formats.errors import FormatError
from rules.formats.reading import read_prompt
from rules.formats.reimport import reimport
from rules.models import Change, Prompt
from rules.review.changes import Answers, add_comment, close_change, new_change, note_overrides
from rules.review.checking import start_checks
from rules.review.edits import Edit, apply, diff, rebase
from rules.review.instructions import follow


@dataclass(frozen=True)
class Proposal:
    change: Change | None
    """None when the prompt is already as proposed."""
    is_new: bool = False


def import_prompt(
    *, actor: Actor, slug: str, data: bytes, name: str = "", first_answers: Answers | None = None
) -> Proposal:
    """`first_answers` are given to the change if the prompt has no release yet."""
    actor.require(Permission.PROPOSE)
    try:
        imported = read_prompt(data, name, prompt=slug)
    except FormatError as error:
        raise InvalidError(str(error), field="file") from error
    with transaction.atomic():
        prompt = lock(ensure_prompt(actor=actor, slug=slug).pk)
        retired = prompt.rules.filter(active=False).values_list("key", flat=True)
        catalogue = reimport(prompt.catalogue, imported.catalogue, retired=retired)
        edits = diff(prompt.catalogue, catalogue)
        answers = None if prompt.head else first_answers
        title = f"Import {name or slug}"
        proposal = propose(actor, prompt, title, Change.Kind.IMPORT, edits, answers)
        if proposal.change:
            prompt.changes.filter(pk=proposal.change.pk).update(metadata=imported.scope)
        return proposal


def push_catalogue(
    *,
    actor: Actor,
    slug: str,
    catalogue: Mapping[str, Any],
    base: str | None = None,
    release: int | None = None,
    source: str = "",
) -> Proposal:
    """Propose what a folder changed since the release, named by fingerprint, that it came from.

    The actor's earlier pushes from the same `source` count too: those that merged are part of what
    the folder is compared with, and one that is still open gives way to this.
    """
    actor.require(Permission.PROPOSE)
    existing = Prompt.objects.visible_to(actor).filter(slug=slug).first()
    pushed = _validated(catalogue, existing.catalogue if existing else Catalogue())
    with transaction.atomic():
        prompt = lock(ensure_prompt(actor=actor, slug=slug).pk)
        # Release 0 is an export from before the first release, which knew of no rule.
        unknown = None if release == 0 else prompt.head
        # Releases that differ only in policy or L4 facts share a fingerprint.
        same = list(prompt.releases.filter(fingerprint=base or ""))
        origin = max(same, key=lambda found: found.number == release, default=unknown)
        known = origin.catalogue if origin else Catalogue()
        earlier = prompt.changes.filter(source=source, author=actor.member_id).exclude(source="")
        after = origin.number if origin else 0
        for merged in earlier.filter(release__number__gt=after).order_by("release__number"):
            known = apply(known, rebase(known, merged.edits)[0])
        proposal = propose(actor, prompt, "Push from files", Change.Kind.PUSH, diff(known, pushed))
        if proposal.change and proposal.is_new:
            prompt.changes.filter(pk=proposal.change.pk).update(source=source)
        for change in earlier.filter(state=Change.State.OPEN):
            if change != proposal.change:
                add_comment(actor=actor, change=change, text="A later push replaces this one.")
                close_change(actor=actor, change=change)
        return proposal


def _validated(pushed: Mapping[str, Any], head: Catalogue) -> Catalogue:
    """Validation is slow, and a rule that is as the head has it has been through it."""
    kept, adds = [], []
    for kind in ("rule", "scenario", "tool"):
        for fields in pushed[f"{kind}s"]:
            known = head.rules_by_key.get(str(fields.get("key"))) if kind == "rule" else None
            if known and known.to_data() == fields:
                kept.append(known)
            else:
                adds.append({"op": "add", kind: fields})
    return follow(Catalogue(tuple(kept)), [*adds, {"op": "edit", "settings": pushed["settings"]}])


@transaction.atomic
def revert_change(*, actor: Actor, change: Change) -> Change:
    actor.require(Permission.PROPOSE)
    if change.state != Change.State.MERGED:
        raise ConflictError("Only a merged change can be reverted.")
    undo = [Edit(edit.kind, edit.key, edit.after, edit.before) for edit in change.edits]
    title = f"Revert: {change.title}"
    proposal = propose(actor, lock(change.prompt_id), title, Change.Kind.REVERT, undo)
    if proposal.change is None:
        raise ConflictError("Later changes have already undone this one.")
    return proposal.change


def propose(
    actor: Actor,
    prompt: Prompt,
    title: str,
    kind: str,
    edits: Sequence[Edit],
    answers: Answers | None = None,
) -> Proposal:
    """Open a change from edits made at any earlier point, unless the actor has it open already."""
    edits, overridden = rebase(prompt.catalogue, edits)
    if not edits:
        return Proposal(None)
    own = prompt.changes.filter(state=Change.State.OPEN, kind=kind, author=actor.member_id)
    if same := next((change for change in own if change.edits == edits), None):
        return Proposal(same)
    change = new_change(actor, prompt, title, edits, kind=kind, answers=answers)
    note_overrides(actor, change, overridden)
    start_checks(change)
    return Proposal(change, is_new=True)
