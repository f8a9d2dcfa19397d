"""What an agent may do to a file. Each function is one atomic, audited write."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from governance.audit.log import record
from governance.errors import ConflictError, InvalidError
from governance.roles import Actor
from memory import admission, lines, store
from memory.erasure import tombstones
from memory.merging import Clash, merge, merge_aliases
from memory.models import EARLY_REVIEW_AFTER, File, Question
from memory.overlaps import Overlap, find_overlaps
from memory.subjects import writing

MAX_SUMMARY = 300
MAX_ALIASES = 20
MAX_LABEL = 100
MAX_CONFLICTS = 100


@dataclass
class Written:
    file: File
    outcome: str = "unchanged"
    """`created`, `updated`, `merged` or `unchanged`."""
    notes: list[str] = field(default_factory=list)
    """What the writer should know: what was masked, put up for early review or said elsewhere."""
    overlaps: list[Overlap] = field(default_factory=list)


def write_file(
    subject_id: str,
    path: str,
    body: str,
    *,
    actor: Actor,
    version: int | None = None,
    summary: str | None = None,
    aliases: Sequence[str] | None = None,
    source: str = "",
    kind: str = "",
) -> Written:
    """Create a file or, given the version that was read, replace its text.

    A stale write is merged. Lines that clash wait for the subject, and `ConflictError` says so.
    """
    admission.check_kind(kind)
    notes: list[str] = []
    path, body = admission.admit_path(path), admission.admit(body, notes)
    if summary is not None:
        summary = _label(summary, "summary", MAX_SUMMARY, notes)
    if aliases is not None:
        aliases = _aliases(aliases, notes)
    clashes: list[Clash] = []
    with writing(actor, subject_id) as subject:
        file = store.find(subject, path)
        if file and version is None:
            raise _exists(file, identical=file.body == body)
        if version is not None and not (file and file.version == version):
            base, *later = _versions_since(file, version)
            body, clashes = merge([past.body for past in (base, *later)], body)
            admission.tidy(body)
            if aliases is not None:
                aliases = merge_aliases(base.aliases, later[-1].aliases, aliases)[:MAX_ALIASES]
            if summary == base.summary:
                summary = None
        # A summary that is only sent back as it was read must still follow the text.
        if file and summary == file.summary:
            summary = None
        written = Written(file or store.new_file(subject, path), notes=notes)
        stale = version not in (None, written.file.version)
        _commit(written, body, actor, source, kind, summary=summary, aliases=aliases)
        if stale and written.outcome == "updated":
            written.outcome = "merged"
        questions = [_ask(written.file, clash, actor, source, kind) for clash in clashes]
    if questions:
        raise ConflictError(
            "Another writer changed the same lines, so yours wait for the person to choose. "
            "The rest of this write is saved. Ask them, and settle the question.",
            code="conflict",
            version=written.file.version,
            questions=[
                {"id": q.pk, "current": q.current, "proposed": q.proposed} for q in questions
            ],
        )
    return written


def append_text(
    subject_id: str, path: str, text: str, *, actor: Actor, source: str = "", kind: str = ""
) -> Written:
    """Add lines at the end. A fact that is there already is not added again."""
    return _edit(
        subject_id, path, text, lambda f, new: lines.appended(f.body, new), actor, source, kind
    )


def insert_text(
    subject_id: str,
    path: str,
    line: int,
    text: str,
    *,
    actor: Actor,
    source: str = "",
    kind: str = "",
) -> Written:
    """Add lines after the given one; 0 is the top."""

    def insert(file: File, new: str) -> str:
        held = file.body.removesuffix("\n").split("\n") if file.body else []
        if not 0 <= line <= len(held):
            raise InvalidError(f"The line to insert after is from 0 to {len(held)}.", field="line")
        if not (new := lines.news(file.body, new)):
            return file.body
        return "\n".join([*held[:line], new.removesuffix("\n"), *held[line:]]) + "\n"

    return _edit(subject_id, path, text, insert, actor, source, kind)


def replace_text(
    subject_id: str,
    path: str,
    old: str,
    new: str,
    *,
    actor: Actor,
    source: str = "",
    kind: str = "",
) -> Written:
    """Correct text that occurs once. Repeating a correction that was made changes nothing."""
    old = admission.tidy(old)
    if not old:
        raise InvalidError("Give the text to replace.", field="old")

    def replace(file: File, new: str) -> str:
        # After "Lyon" has become "Lyon, France", a retry must not find it in its own result.
        grows = old in new and old != new
        parts = file.body.split(new) if grows else [file.body]
        times = sum(part.count(old) for part in parts)
        if times == 1:
            return new.join(part.replace(old, new) for part in parts)
        if times > 1:
            message = f"The text to replace occurs {times} times. Give more of its line."
            raise ConflictError(message, code="ambiguous", version=file.version)
        bodies = file.history.values_list("body", flat=True)
        if new in file.body and any(old in body for body in bodies.iterator(chunk_size=10)):
            return file.body
        message = "The text to replace is not in the file. Read it again."
        raise ConflictError(message, code="no-match", version=file.version)

    return _edit(subject_id, path, new, replace, actor, source, kind)


def rename_file(subject_id: str, path: str, new_path: str, *, actor: Actor) -> Written:
    new_path = admission.admit_path(new_path)
    with writing(actor, subject_id) as subject:
        file = store.get(subject, path)
        if (taken := store.find(subject, new_path)) and taken != file:
            raise _exists(taken)
        # Neither path may see a version again that it has had before.
        store.spend_version(subject, file.version)
        file.version = subject.spent_version
        store.save(file, file.body, source=file.source, path=new_path)
        record(actor, "memory.written", subject, bytes=file.size)
    return Written(file, "updated")


def _edit(
    subject_id: str,
    path: str,
    text: str,
    change: Callable[[File, str], str],
    actor: Actor,
    source: str,
    kind: str,
) -> Written:
    admission.check_kind(kind)
    notes: list[str] = []
    text = admission.admit(text, notes)
    with writing(actor, subject_id) as subject:
        written = Written(store.get(subject, path), notes=notes)
        # Admitted again, as harmless text can complete a secret or a number that was begun.
        body = admission.admit(change(written.file, text), notes)
        _commit(written, body, actor, source, kind)
    return written


def _commit(
    written: Written,
    body: str,
    actor: Actor,
    source: str,
    kind: str,
    *,
    summary: str | None = None,
    aliases: list[str] | None = None,
) -> None:
    file = written.file
    relabelled = summary is not None or aliases not in (None, file.aliases)
    if file.pk and body == file.body and not relabelled:
        return
    held = lines.facts(file.body)
    new = {key: line for key, line in lines.facts(body).items() if key not in held}
    _check_new(file, new, kind)
    if summary and lines.key(summary) not in held:
        tombstones.refuse_deleted(file.subject, lines.facts(summary))
    written.outcome = "updated" if file.pk else "created"
    store.save(file, body, source=_source(source, actor), summary=summary, aliases=aliases)
    record(actor, "memory.written", file.subject, bytes=file.size)

    if short_lived := sum(map(admission.looks_short_lived, new)):
        written.notes.append(
            f"{short_lived} of the new lines looked short-lived. The person will be asked in "
            f"{EARLY_REVIEW_AFTER.days} days whether they still hold."
        )
    written.overlaps = find_overlaps(file, new)
    written.notes += map(str, written.overlaps)


def _check_new(file: File, new: dict[str, str], kind: str) -> None:
    if file.subject.paused and (new or not file.pk):
        raise ConflictError("The person has paused remembering. Nothing was saved.", code="paused")
    if not kind:
        admission.check_undeclared(new)
    tombstones.refuse_deleted(file.subject, new)


def _versions_since(file: File | None, version: int) -> list[Any]:
    if file is None:
        raise ConflictError("The file was deleted or moved after it was read.", code="deleted")
    found = list(file.history.filter(version__gte=version).order_by("version"))
    if not found or (found[0].version, found[0].key) != (version, file.key):
        message = f"The file has no version {version} to merge from. Read it again."
        raise ConflictError(message, code="unknown-version", version=file.version)
    return found


def _ask(file: File, clash: Clash, actor: Actor, source: str, kind: str) -> Question:
    _check_new(file, lines.facts("\n".join(clash.proposed)), kind)
    waiting = list(file.questions.filter(kind=Question.Kind.CONFLICT))
    if asked := next((q for q in waiting if q.proposed == clash.proposed), None):
        return asked
    if len(waiting) >= MAX_CONFLICTS:
        message = f"{MAX_CONFLICTS} conflicts already wait on this file. Read it again."
        raise ConflictError(message, code="too-many-conflicts", version=file.version)
    record(actor, "memory.conflict", file.subject)
    return file.questions.create(
        kind=Question.Kind.CONFLICT,
        current=clash.current,
        proposed=clash.proposed,
        source=_source(source, actor),
    )


def _exists(file: File, *, identical: bool = False) -> ConflictError:
    """Even with the same text, only one create may win: callers use it to claim a path."""
    advice = (
        "It has this very text." if identical else "Read it, and send its version to change it."
    )
    return ConflictError(
        f"{file.path} already exists. {advice}",
        code="exists",
        path=file.path,
        version=file.version,
        identical=identical,
    )


def _source(source: str, actor: Actor) -> str:
    return _label(source, "source", MAX_LABEL, []) or actor.token_name or actor.name


def _aliases(aliases: Sequence[str], notes: list[str]) -> list[str]:
    if len(aliases) > MAX_ALIASES:
        raise InvalidError(f"A file has {MAX_ALIASES} aliases at most.", field="aliases")
    cleaned = (_label(alias, "aliases", MAX_LABEL, notes) for alias in aliases)
    return list(dict.fromkeys(filter(None, cleaned)))


def _label(text: str, name: str, limit: int, notes: list[str]) -> str:
    """Text that stands on one line of the index."""
    if len(text) > limit:
        raise InvalidError(f"{name}: {limit} characters at most.", field=name)
    return admission.admit(" ".join(text.split()), notes)
