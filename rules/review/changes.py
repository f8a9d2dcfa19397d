"""Opening a change and working on it."""

from collections.abc import Mapping, Sequence

from django.db import transaction
from django.utils import timezone

from charter_client.catalogue import Catalogue
from governance.audit.log import record
from governance.errors import ConflictError, ForbiddenError, InvalidError, TooLargeError
from governance.roles import Actor, Permission
from governance.scanning.secrets import find_secrets, mask
from rules.catalogue.prompts import lock
from rules.catalogue.stewardship import member_named
from rules.formats.limits import MAX_BYTES, MAX_RULES
from rules.models import Change, Comment, Prompt
from rules.review.checking import start_checks
from rules.review.edits import Edit, apply, diff, rebase, stale
from rules.review.instructions import Instruction, follow, stewardship_in

Answers = Mapping[str, str]


def lock_change(change: Change, revision: int | None = None, *, or_flagged: bool = False) -> Change:
    """The open change as it now is, with its prompt locked."""
    prompt = lock(change.prompt_id)
    change = prompt.changes.defer("edit_data").get(pk=change.pk)
    if not (change.is_open or (or_flagged and change.flagged)):
        raise ConflictError(f"This change is {change.state}.", blockers=[])
    if revision not in (None, change.revision):
        raise ConflictError(
            f"The change is now at revision {change.revision}. Look at it again first."
        )
    return change


def new_change(
    actor: Actor,
    prompt: Prompt,
    title: str,
    edits: Sequence[Edit],
    *,
    kind: str = Change.Kind.EDIT,
    answers: Answers | None = None,
) -> Change:
    """Save a change to a locked prompt. It stays `checking` until its checks are started."""
    change = Change(prompt=prompt, title=_title(title), kind=kind, author_id=actor.member_id)
    change.answers = _given(answers or {})
    _set_edits(change, edits)
    change.save()
    change.editors.add(actor.member_id)
    record(actor, "change.opened", change, kind=kind, edits=len(edits))
    return change


@transaction.atomic
def open_change(
    *,
    actor: Actor,
    prompt: Prompt,
    title: str,
    edits: Sequence[Instruction],
    answers: Answers | None = None,
) -> Change:
    actor.require(Permission.PROPOSE)
    prompt = lock(prompt.pk)
    found = _edits_from(prompt.catalogue, prompt.catalogue, edits)
    change = new_change(actor, prompt, title, found, answers=answers)
    change.stewardship = _stewardship(actor, edits)
    change.save(update_fields=["stewardship"])
    start_checks(change)
    return change


@transaction.atomic
def update_change(
    *,
    actor: Actor,
    change: Change,
    title: str | None = None,
    answers: Answers | None = None,
    edits: Sequence[Instruction] | None = None,
) -> Change:
    """Retitle a change, add to its answers or replace its edits."""
    actor.require(Permission.PROPOSE)
    change = lock_change(change)
    if title and _title(title) != change.title:
        change.title = _title(title)
        record(actor, "change.retitled", change)
    found = None
    if edits is not None:
        found = _edits_from(change.prompt.catalogue, change.prompt.catalogue, edits)
        change.stewardship = _stewardship(actor, edits)
    return revise(actor, change, edits=found, answers=answers)


@transaction.atomic
def extend_change(*, actor: Actor, change: Change, edits: Sequence[Instruction]) -> Change:
    """Carry out more edits on top of those that the change has."""
    actor.require(Permission.PROPOSE)
    change = lock_change(change)
    head, so_far = change.prompt.catalogue, change.edits
    if stale(head, so_far):
        raise ConflictError("This change is stale. Rebase it before adding to it.")
    found = _edits_from(head, apply(head, so_far), edits)
    change.stewardship |= _stewardship(actor, edits)
    return revise(actor, change, edits=found)


@transaction.atomic
def drop_edit(*, actor: Actor, change: Change, kind: str, key: str) -> Change:
    actor.require(Permission.PROPOSE)
    change = lock_change(change)
    return revise(actor, change, edits=[e for e in change.edits if (e.kind, e.key) != (kind, key)])


@transaction.atomic
def rebase_change(*, actor: Actor, change: Change) -> Change:
    """Bring a change up to date with what has merged: its edits, or else just its checks."""
    actor.require(Permission.PROPOSE)
    change = lock_change(change)
    edits, overridden = rebase(change.prompt.catalogue, change.edits)
    note_overrides(actor, change, overridden)
    if edits == change.edits and (change.outdated or change.checks_failed):
        start_checks(change)
    # A rebase is mechanical, so whoever asks for it may still review the result.
    return revise(actor, change, edits=edits, as_editor=False)


@transaction.atomic
def close_change(*, actor: Actor, change: Change) -> Change:
    actor.require(Permission.PROPOSE)
    change = lock_change(change)
    if not (actor.may(Permission.REVIEW) or change.editors.filter(pk=actor.member_id).exists()):
        raise ForbiddenError("Only a reviewer, or someone who edited this change, may close it.")
    change.state, change.ended_at = Change.State.CLOSED, timezone.now()
    change.base = change.prompt.head
    change.save(update_fields=["state", "ended_at", "base"])
    record(actor, "change.closed", change)
    return change


@transaction.atomic
def add_comment(*, actor: Actor, change: Change, text: str) -> Comment:
    actor.require(Permission.PROPOSE)
    record(actor, "change.commented", change)
    return change.comments.create(by_id=actor.member_id, text=text)


def revise(
    actor: Actor,
    change: Change,
    *,
    edits: Sequence[Edit] | None = None,
    answers: Answers | None = None,
    as_editor: bool = True,
) -> Change:
    """Save a locked change. If its edits or answers differ, that is a new revision."""
    merged_answers = _given({**change.answers, **(answers or {})})
    new_edits = edits is not None and list(edits) != change.edits
    if new_edits or merged_answers != change.answers:
        change.revision += 1
        change.answers = merged_answers
        if as_editor:
            change.editors.add(actor.member_id)
        record(actor, "change.revised", change, revision=change.revision)
    if edits is not None and new_edits:
        _set_edits(change, edits)
        change.save()
        start_checks(change)
    else:
        # A worker may be storing findings right now, without the lock.
        change.save(update_fields=["title", "revision", "answers", "stewardship"])
    return change


def note_overrides(actor: Actor, change: Change, keys: Sequence[str]) -> None:
    if keys:
        change.comments.create(
            by_id=actor.member_id,
            text=f"Another change altered the same text in {', '.join(keys)}. This change's "
            "version was kept: check in the diff that nothing wanted is lost.",
        )


def _set_edits(change: Change, edits: Sequence[Edit]) -> None:
    _refuse_secret_keys(edits)
    rules = apply(change.prompt.catalogue, edits).rules
    if len(rules) > MAX_RULES or sum(len(rule.body) for rule in rules) > MAX_BYTES:
        raise TooLargeError(f"A prompt holds {MAX_RULES:,} rules and {MAX_BYTES:,} characters.")
    change.edits = list(edits)
    change.edited_in = change.revision
    change.finding_data = None


def _refuse_secret_keys(edits: Sequence[Edit]) -> None:
    """A key is copied to URLs, traces and the audit log, where no purge could reach it."""
    for field in ("key", "scenario", "continues"):
        keys = {getattr(e.after, field, "") for e in edits} - {
            getattr(e.before, field, "") for e in edits
        }
        if find_secrets("\n,\n".join(keys)):
            raise InvalidError("This key looks like a secret. Choose another.", field=field)


def _edits_from(head: Catalogue, start: Catalogue, given: Sequence[Instruction]) -> list[Edit]:
    edits = diff(head, follow(start, given))
    if not edits:
        raise InvalidError("These edits would leave the prompt as it is.", field="edits")
    return edits


def _stewardship(actor: Actor, edits: Sequence[Instruction]) -> dict[str, dict[str, str]]:
    given = stewardship_in(edits)
    for name in {fields["owner"] for fields in given.values() if "owner" in fields}:
        member_named(actor, name)
    return given


def _given(answers: Answers) -> dict[str, str]:
    return {name: mask(text.strip()) for name, text in answers.items() if text.strip()}


def _title(title: str) -> str:
    return mask(title)[:200]
