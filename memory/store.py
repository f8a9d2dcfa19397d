"""Saving a version of a file, and all that derives from it. Callers hold the subject's lock."""

from django.db.models import Count, Sum
from django.utils import timezone

from charter_client.keywords import terms
from governance.errors import NotFoundError, TooLargeError
from memory import admission, lines, paths
from memory.claims import claims
from memory.erasure.columns import checksum
from memory.models import EARLY_REVIEW_AFTER, Fact, File, Question, Subject
from memory.search import index
from memory.subjects import drop_snapshot

MAX_FILES = 10_000
MAX_SUBJECT_BYTES = 20 * 1024 * 1024
KEPT_VERSIONS = 250
DERIVED_SUMMARY = 120


def find(subject: Subject | None, path: str) -> File | None:
    if subject is None or not path.isprintable():
        return None
    key = paths.key(path)
    try:
        return subject.files.get(checksum=checksum(key), key=key)
    except File.DoesNotExist:
        return None


def get(subject: Subject | None, path: str) -> File:
    if file := find(subject, path):
        return file
    raise NotFoundError("There is no such memory file.")


def new_file(subject: Subject, path: str) -> File:
    return File(subject=subject, path=path, version=subject.spent_version)


def spend_version(subject: Subject, version: int) -> None:
    subject.spent_version = max(subject.spent_version, version)
    subject.save(update_fields=["spent_version"])


def save(
    file: File,
    body: str,
    *,
    source: str,
    summary: str | None = None,
    aliases: list[str] | None = None,
    path: str | None = None,
) -> None:
    """Make the next version. A summary, aliases or path that is not given stays as it is."""
    _check_room(file, len(body.encode()))
    vectors = index.vectors_by_passage(file)
    before = {fact.key: fact for fact in file.facts}
    labels = {file.path, *file.aliases, file.given_summary} - {""}
    facts = lines.facts(body)
    removed = before.keys() - facts.keys()

    if summary is not None:
        file.summary, file.summary_given = summary, bool(summary)
    elif removed and mentions_removed(file.summary, "\n".join(removed), body):
        file.summary_given = False
    if not file.summary_given:
        file.summary = derived_summary(body)
    if aliases is not None:
        file.aliases = aliases
    if path is not None:
        file.path = path
    file.key = paths.key(file.path)
    file.checksum = checksum(file.key)

    file.body, file.size, file.source = body, len(body.encode()), source
    file.set_origins([before.get(key) or _learned(key, facts[key], source) for key in facts])
    file.links = lines.links(body)
    file.claims = " ".join(str(claim.about) for claim in claims(file.path, facts))
    index.refresh(file, vectors)
    file.version += 1
    file.updated_at, file.used_on = timezone.now(), timezone.localdate()
    if file.state != File.State.VALID:
        file.state = File.State.VALID
        file.questions.filter(kind=Question.Kind.CONFIRMATION).delete()
    file.save()

    if file.version > KEPT_VERSIONS:
        surplus = file.history.order_by("-history_id").values("history_id")[KEPT_VERSIONS:]
        file.history.filter(history_id__in=surplus).delete()
    if removed:
        _update_conflicts(file, facts, added=facts.keys() - before.keys())
    if removed or labels - {file.path, *file.aliases, file.summary}:
        drop_snapshot(file.subject)


def derived_summary(body: str) -> str:
    facts = list(lines.facts(body).values())
    first = next((line for line in facts if not lines.is_heading(line)), "".join(facts[:1]))
    return lines.shorten(" ".join(lines.plain(first).split()), DERIVED_SUMMARY)


def mentions_removed(label: str, removed: str, body: str) -> bool:
    """Whether a summary or alias repeats a word that left the file with the removed text."""
    shared = set(terms(label)).intersection(terms(removed))
    return bool(shared and shared.difference(terms(body)))


def _update_conflicts(file: File, facts: dict[str, str], added: set[str]) -> None:
    """Have each question offer what the file says now, unless that is what waited."""
    for question in file.questions.filter(kind=Question.Kind.CONFLICT):
        current, proposed = ({*map(lines.key, s)} for s in (question.current, question.proposed))
        if not (gone := current - facts.keys()):
            continue
        if proposed <= facts.keys():
            question.delete()
        else:
            current |= lines.resembling(added, gone)
            question.current = [line for key, line in facts.items() if key in current]
            question.save(update_fields=["current"])


def _learned(key: str, line: str, source: str) -> Fact:
    today = timezone.localdate()
    review_on = today + EARLY_REVIEW_AFTER if admission.looks_short_lived(key) else None
    return Fact(key, line, today, source, review_on)


def _check_room(file: File, size: int) -> None:
    if file.pk and size <= file.size:
        return
    held = file.subject.files.aggregate(files=Count("*"), size=Sum("size"))
    if not file.pk and held["files"] >= MAX_FILES:
        raise TooLargeError(f"A subject has {MAX_FILES:,} files at most. Delete or join some.")
    if (held["size"] or 0) + size - file.size > MAX_SUBJECT_BYTES:
        raise TooLargeError(f"A subject's files hold {MAX_SUBJECT_BYTES >> 20} MB at most.")
