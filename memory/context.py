"""What an agent is given without asking: the context, its daily snapshot, and per-turn recall."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils import timezone

from governance.roles import Actor
from memory import paths
from memory.erasure.columns import checksum
from memory.models import File, Subject
from memory.reads import files_of
from memory.search.finding import find
from memory.subjects import lock, visit

MAX_TEXT = 4_000
MAX_LISTED = 100
MAX_LISTING = 12_000
RECALLED_FILES = 5


@dataclass(frozen=True)
class Entry:
    path: str
    summary: str
    aliases: list[str]
    source: str
    links: list[str]

    def __str__(self) -> str:
        parts = [f"- {self.path}: {self.summary}"]
        if self.aliases:
            parts.append(f"(also called {', '.join(self.aliases)})")
        if self.links:
            parts.append(f"(see {', '.join(f'[[{link}]]' for link in self.links)})")
        return " ".join(parts)


@dataclass(frozen=True)
class Context:
    profile: str
    preferences: str
    memory_listing: list[Entry]
    files: int
    """How many there are, listed or not."""

    @property
    def note(self) -> str:
        if len(self.memory_listing) == self.files:
            return ""
        return (
            f"This index is cut: it shows {len(self.memory_listing)} of {self.files:,} files, "
            "leaving out older and archived ones. Search to reach them all."
        )

    def __str__(self) -> str:
        listed = [str(e) for e in self.memory_listing if e.path not in paths.ALWAYS_LOADED]
        sections = {
            "profile.md": self.profile.strip(),
            "preferences.md": self.preferences.strip(),
            "Other files": "\n".join([*listed, self.note]).strip(),
        }
        return "\n\n".join(f"{name}:\n{text}" for name, text in sections.items() if text)


def read_context(subject_id: str, *, actor: Actor) -> Context:
    return _context(visit(actor, subject_id))


def recall(subject_id: str, message: str, *, actor: Actor) -> dict[str, Any]:
    """A turn's memory, in the form that `charter_client`'s `Memory.from_data` takes."""
    subject = visit(actor, subject_id)
    hits = find(subject, message, limit=RECALLED_FILES, archived=False).results
    return {
        "snapshot": _snapshot(subject) if subject else "",
        "recall": [{"path": hit.path, "snippet": hit.snippet} for hit in hits],
    }


def _snapshot(subject: Subject) -> str:
    """The context as it was when first asked for today. Corrections and deletions drop it."""
    today = timezone.localdate()
    if subject.snapshot_on == today:
        return subject.snapshot
    # Under the lock, or text that is being erased just now could be saved here afterwards.
    with transaction.atomic():
        subject = lock(subject)
        if subject.snapshot_on != today and (text := str(_context(subject))):
            subject.snapshot, subject.snapshot_on = text, today
            subject.save(update_fields=["snapshot", "snapshot_on"])
    return subject.snapshot


def _context(subject: Subject | None) -> Context:
    files = files_of(subject)
    loaded = files.filter(checksum__in=map(checksum, paths.ALWAYS_LOADED))
    bodies = dict(loaded.values_list("key", "body"))
    columns = files.values_list("state", "path", "summary", "aliases", "source", "links")
    newest = list(columns.order_by("-updated_at")[:MAX_LISTED])
    listing, room = [], MAX_LISTING
    for state, path, summary, aliases, source, links in newest:
        if state != File.State.ARCHIVED:
            entry = Entry(path, summary, aliases, source, links)
            room -= len(str(entry)) + len(entry.source)
            if room < 0:
                break
            listing.append(entry)
    profile, preferences = (_bounded(path, bodies.get(path, "")) for path in paths.ALWAYS_LOADED)
    count = len(newest) if len(newest) < MAX_LISTED else files.count()
    return Context(profile, preferences, sorted(listing, key=lambda entry: entry.path), count)


def _bounded(path: str, body: str) -> str:
    if len(body) <= MAX_TEXT:
        return body
    shown = body[:MAX_TEXT].rpartition("\n")[0] or body[:MAX_TEXT]
    return (
        f"{shown}\n(Cut at {len(shown):,} of {len(body):,} characters: read {path} for the rest.)"
    )
