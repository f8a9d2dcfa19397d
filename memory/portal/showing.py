"""Files and versions as a person sees them: facts under plain headings."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any
from uuid import UUID

from django.db.models import Case, QuerySet, When

from memory import lines, paths
from memory.erasure import tombstones
from memory.models import File, Question, Subject
from memory.search.finding import find

HEADINGS = {"profile.md": "About you", "preferences.md": "How you like things done"}
KINDS = {"people": "Someone you know", "areas": "Something you work on", "topics": "A topic"}
SEARCHED_FILES = 10
BOLD = re.compile(r"\*\*([^*]+)\*\*")


@dataclass(frozen=True)
class Row:
    file: UUID
    digest: str
    text: str
    learned_on: date | None = None
    source: str = ""


@dataclass(frozen=True)
class Group:
    heading: str
    kind: str
    file: File
    rows: list[Row]


@dataclass(frozen=True)
class Event:
    heading: str
    at: datetime
    source: str
    added: list[str]
    removed: list[Row]


def heading(path: str) -> str:
    title = paths.title(path)
    return HEADINGS.get(path) or title[:1].upper() + title[1:]


def readable(line: str) -> str:
    text = BOLD.sub(r"\1", lines.plain(line))
    return lines.LINK.sub(lambda link: heading(link[1]), text)


def ordered_files(subject: Subject) -> QuerySet[File]:
    first = [When(key=path, then=place) for place, path in enumerate(paths.ALWAYS_LOADED)]
    files = subject.files.defer("terms", "vectors")
    return files.order_by(Case(*first, default=len(first)), "key")


def rows(file: File) -> dict[str, Row]:
    return {
        key: Row(file.uid, tombstones.digest(file.subject, key), readable(line), day, source)
        for key, line, day, source, _ in file.facts
    }


def group(file: File, shown: Iterable[Row] | None = None) -> Group:
    kind = KINDS.get(paths.folder(file.path), "")
    return Group(heading(file.path), kind, file, list(shown or rows(file).values()))


def matching(subject: Subject, query: str) -> list[Group]:
    hits = find(subject, query, limit=SEARCHED_FILES).results
    files = {f.path: f for f in ordered_files(subject).filter(path__in=[h.path for h in hits])}
    groups = []
    for hit in hits:
        if file := files.get(hit.path):
            keys = [lines.key(passage) for passage in hit.passages]
            shown = [row for key, row in rows(file).items() if any(part in key for part in keys)]
            groups.append(group(file, shown))
    return groups


def question(asked: Question) -> dict[str, Any]:
    return {
        "id": asked.pk,
        "heading": heading(asked.file.path),
        "source": asked.source,
        "current": [readable(line) for line in asked.current],
        "proposed": [readable(line) for line in asked.proposed],
    }


def events(subject: Subject, versions: Iterable[Any]) -> list[Event]:
    """What each version changed, leaving out those that changed no fact."""
    found = []
    for version in versions:
        earlier = File.history.filter(id=version.id, version__lt=version.version)
        before = lines.facts(
            earlier.order_by("-version").values_list("body", flat=True).first() or ""
        )
        after = lines.facts(version.body)
        uid = subject.files.values_list("uid", flat=True).filter(pk=version.id).first()
        if uid and before.keys() != after.keys():
            added = [readable(line) for key, line in after.items() if key not in before]
            removed = [
                Row(uid, tombstones.digest(subject, key), readable(line))
                for key, line in before.items()
                if key not in after
            ]
            found.append(
                Event(heading(version.path), version.updated_at, version.source, added, removed)
            )
    return found
