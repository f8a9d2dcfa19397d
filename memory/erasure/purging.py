"""Taking text out of every table that can hold it. Callers hold the subject's lock."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain
from typing import Any

from django.db import connection
from django.db.models import Max, QuerySet

from memory import lines, store
from memory.erasure import tombstones
from memory.models import File, Question, Subject
from memory.subjects import drop_snapshot, set_name


def versions_of(files: QuerySet[File]) -> QuerySet[Any]:
    return File.history.filter(id__in=files.values("pk"))


def texts_of(files: QuerySet[File]) -> Iterator[str]:
    """Every version of the files, and what waits to get into them."""
    versions = versions_of(files).values_list("body", flat=True)
    proposals = Question.objects.filter(file__in=files).values_list("proposed", flat=True)
    return chain(versions.iterator(chunk_size=100), map("\n".join, proposals))


def purge_files(subject: Subject, files: QuerySet[File]) -> int:
    store.spend_version(subject, files.aggregate(last=Max("version"))["last"] or 0)
    drop_snapshot(subject)
    Question.objects.filter(file__in=files).delete()
    versions_of(files).delete()
    # The ORM would load every file, text and vectors included, to send its signals one by one.
    ids, params = files.values("pk").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM memory_file WHERE id IN ({ids})", params)
        return cursor.rowcount


def purge_identity(subject: Subject) -> None:
    subject.accesses.all().delete()
    subject.exports.all().delete()
    subject.passes.all().delete()
    set_name(subject, "")


def purge_lines(subject: Subject, files: QuerySet[File], digests: set[str]) -> None:
    """Remove lines from the files, their versions and questions, and labels that repeat them."""

    @cache
    def doomed(line: str) -> bool:
        return tombstones.digest(subject, lines.key(line)) in digests

    versions = versions_of(files).values_list("id", "body")
    removed: dict[int, set[str]] = {}
    for file_id, body in versions.iterator(chunk_size=100):
        if found := set(filter(doomed, body.split("\n"))):
            removed.setdefault(file_id, set()).update(found)
    for file_id, found in removed.items():
        _purge_from_file(subject.files.get(pk=file_id), found)
    _purge_from_questions(files, doomed)
    drop_snapshot(subject)


def _purge_from_file(file: File, doomed: set[str]) -> None:
    keys, removed = set(map(lines.key, doomed)), "\n".join(doomed)
    body = lines.without(file.body, keys)
    if body != file.body and all(map(lines.is_heading, lines.facts(body).values())):
        # With nothing left to say, the file's name alone could give the fact away.
        purge_files(file.subject, File.objects.filter(pk=file.pk))
        return

    @cache
    def tells(label: str) -> bool:
        return store.mentions_removed(label, removed, body)

    aliases = [alias for alias in file.aliases if not tells(alias)]
    summary = "" if tells(file.summary) else None
    if (body, aliases, summary) != (file.body, file.aliases, None):
        store.save(file, body, source=file.source, summary=summary, aliases=aliases)
    for version in list(file.history.all()):
        derived = version.summary == store.derived_summary(version.body)
        version.body = lines.without(version.body, keys)
        version.aliases = [alias for alias in version.aliases if not tells(alias)]
        if derived or tells(version.summary):
            version.summary = store.derived_summary(version.body)
        version.save(update_fields=["body", "summary", "aliases"])


def _purge_from_questions(files: QuerySet[File], doomed: Callable[[str], bool]) -> None:
    for question in Question.objects.filter(file__in=files):
        question.current = [line for line in question.current if not doomed(line)]
        question.proposed = [line for line in question.proposed if not doomed(line)]
        conflict = question.kind == Question.Kind.CONFLICT
        if question.proposed if conflict else question.current:
            question.save()
        else:
            question.delete()
