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
LETTER = r"[^\W\u2e80-\ud7ff]"
"""Not those of East Asian scripts, in which no space marks the end of a name."""


@dataclass(frozen=True)
class Row:
    file: UUID
    digest: str
    text: str
    learned_on: date | None = None
    source: str = ""
    is_heading: bool = False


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


def relinked(text: str, line: str) -> str:
    """A correction of the readable line, with the links that it still names put back."""
    links = {heading(link): f"[[{link}]]" for link in lines.links(line) if heading(link)}
    if not links or lines.LINK.search(text):
        return text
    names = "|".join(map(re.escape, sorted(links, key=len, reverse=True)))
    return re.sub(f"(?<!{LETTER})(?:{names})(?!{LETTER})", lambda name: links[name[0]], text)


def ordered_files(subject: Subject) -> QuerySet[File]:
    first = [When(key=path, then=place) for place, path in enumerate(paths.ALWAYS_LOADED)]
    files = subject.files.defer("terms", "vectors")
    return files.order_by(Case(*first, default=len(first)), "key")


def rows(file: File) -> dict[str, Row]:
    return {
        key: Row(
            file.uid,
            tombstones.digest(file.subject, key),
            readable(line),
            day,
            source,
            lines.is_heading(line),
        )
        for key, line, day, source, _ in file.facts
    }


def group(file: File, shown: Iterable[Row] | None = None) -> Group:
    kind = KINDS.get(paths.folder(file.path), "")
    return Group(heading(file.path), kind, file, list(shown or rows(file).values()))


def also_under(file: File, line: str) -> list[str]:
    """The headings of the other files that hold the same words."""
    key, others = lines.key(line), file.subject.files.exclude(pk=file.pk)
    bodies = others.values_list("path", "body").iterator(chunk_size=100)
    return sorted(heading(path) for path, body in bodies if key in lines.facts(body))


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
    days = [fact.learned_on for fact in asked.file.facts if fact.line in asked.current]
    return {
        "id": asked.pk,
        "heading": heading(asked.file.path),
        "source": asked.source,
        "learned_on": max(days, default=None),
        "current": [readable(line) for line in asked.current],
        "proposed": [readable(line) for line in asked.proposed],
    }


def events(subject: Subject, versions: Iterable[Any]) -> list[Event]:
    """What each version changed, leaving out those that changed no fact."""
    found, uids = [], dict(subject.files.values_list("pk", "uid"))
    for version in versions:
        earlier = File.history.filter(id=version.id, version__lt=version.version)
        before = lines.facts(
            earlier.order_by("-version").values_list("body", flat=True).first() or ""
        )
        after = lines.facts(version.body)
        if (uid := uids.get(version.id)) and before.keys() != after.keys():
            new = [line for key, line in after.items() if key not in before]
            added = [readable(line) for line in new if not lines.is_heading(line)]
            removed = [
                Row(uid, tombstones.digest(subject, key), readable(line))
                for key, line in before.items()
                if key not in after
            ]
            found.append(
                Event(heading(version.path), version.updated_at, version.source, added, removed)
            )
    return [event for event in found if event.added or event.removed]
