"""What subjects can do to their own memory. Neither a pause nor a tombstone stops them."""

from uuid import UUID

from django.db import transaction

from governance.audit.log import record
from governance.errors import InvalidError, NotFoundError, TooLargeError
from memory import admission, lines, store
from memory.erasure import tombstones
from memory.erasure.erasing import forget_file, forget_lines
from memory.models import File, Subject
from memory.portal.showing import readable, relinked
from memory.questions import settle
from memory.subjects import drop_snapshot, lock

SOURCE = "you"
GONE = "That has just been changed or forgotten."


def own_file(subject: Subject, uid: UUID) -> File:
    if file := subject.files.filter(uid=uid).first():
        return file
    raise NotFoundError(GONE)


def find_line(file: File, digest: str, *, in_history: bool = False) -> str:
    """The line that a page named by its keyed hash, which keeps its text out of the address."""
    versions = file.history.order_by("-version").values_list("body", flat=True)
    for body in versions if in_history else [file.body]:
        for key, line in lines.facts(body).items():
            if tombstones.digest(file.subject, key) == digest:
                return line
    raise NotFoundError(GONE)


@transaction.atomic
def correct(subject: Subject, uid: UUID, digest: str, text: str) -> tuple[File, str]:
    """Put the text in the line's place, and return the file and the new line's key."""
    file = own_file(lock(subject), uid)
    old, text = find_line(file, digest), _admitted(text)
    if text == readable(old):
        return file, lines.key(old)
    corrected = old[: old.rindex(lines.plain(old))] + relinked(text, old)
    held = file.body.split("\n")
    body = "\n".join(corrected if lines.key(line) == lines.key(old) else line for line in held)
    _save(file, body, corrected)
    return file, lines.key(corrected)


@transaction.atomic
def add(subject: Subject, text: str) -> None:
    subject, text = lock(subject), _admitted(text)
    if not subject.name:
        raise NotFoundError("Everything has just been erased.")
    file = store.find(subject, "profile.md") or store.new_file(subject, "profile.md")
    _save(file, lines.appended(file.body, text), text)


@transaction.atomic
def forget(subject: Subject, uid: UUID, digest: str) -> None:
    subject = lock(subject)
    line = find_line(own_file(subject, uid), digest, in_history=True)
    forget_lines(subject, [lines.key(line)], actor=subject.actor)


@transaction.atomic
def forget_group(subject: Subject, uid: UUID) -> None:
    forget_file(own_file(lock(subject), uid), actor=subject.actor)


@transaction.atomic
def answer(subject: Subject, question_id: int, choice: str) -> None:
    settle(lock(subject), question_id, choice, actor=subject.actor)


@transaction.atomic
def set_paused(subject: Subject, paused: bool) -> None:
    Subject.objects.filter(pk=subject.pk).update(paused=paused)
    record(subject.actor, "memory.paused" if paused else "memory.resumed", subject)


def _admitted(text: str) -> str:
    try:
        text = admission.admit(" ".join(text.split()), [])
    except admission.UnfitError:
        raise InvalidError("That looks like a password or a key, so it was not saved.") from None
    if not lines.facts(text):
        raise InvalidError("Write at least a word. To remove something, choose Forget.")
    return text


def _save(file: File, body: str, line: str) -> None:
    if body == file.body:
        return
    subject = file.subject
    tombstones.lift(subject, [lines.key(line)])
    try:
        store.save(file, admission.tidy(body), source=SOURCE)
    except TooLargeError:
        raise InvalidError("There is no room for that. Forget something first.") from None
    drop_snapshot(subject)
    record(subject.actor, "memory.written", subject, bytes=file.size)
