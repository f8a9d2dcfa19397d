"""Searching a subject's memory, and saying what was searched."""

import re
from dataclasses import dataclass

from django.utils import timezone

from charter_client.embeddings import DEFAULT_MODEL, Embedder, load_embedder
from charter_client.keywords import UNSPACED, terms
from governance.errors import InvalidError
from governance.roles import Actor
from memory import lines
from memory.models import File, Subject
from memory.reads import files_of, mark_used
from memory.search import index
from memory.search.ranking import Document, Match, rank
from memory.subjects import visit

MAX_QUERY = 2_000
MAX_WORDS = 64
MAX_RESULTS = 100
SNIPPET_PASSAGES = 3
SNIPPET = 600
HIRAGANA = re.compile("[\u3040-\u309f]")
ONE_UNSPACED_WORD = re.compile(rf"(?:(?![\u3040-\u309f])[{UNSPACED}]){{2,4}}")
LATIN_WORD = re.compile(r"(?<![\w-])[A-Za-zÀ-ɏ]{2,}(?![\w-]*\d)")


@dataclass(frozen=True)
class Hit:
    path: str
    score: float
    snippet: str
    archived: bool
    passages: list[str]


@dataclass(frozen=True)
class Found:
    results: list[Hit]
    searched: int
    """How many files."""
    unindexed: int
    """How many of them still wait for vectors, and so could match by their words alone."""
    method: str
    """`hybrid` or `keyword`."""


def search_files(
    subject_id: str, query: str, *, actor: Actor, limit: int = 10, folder: str = ""
) -> Found:
    subject = visit(actor, subject_id)
    if not query.strip() or len(query) > MAX_QUERY:
        raise InvalidError(f"A query has 1 to {MAX_QUERY:,} characters.", field="q")
    if not 1 <= limit <= MAX_RESULTS:
        raise InvalidError(f"The limit is from 1 to {MAX_RESULTS}.", field="limit")
    return find(subject, query, limit=limit, folder=folder)


def find(
    subject: Subject | None, query: str, *, limit: int, folder: str = "", archived: bool = True
) -> Found:
    files = files_of(subject, folder)
    if not archived:
        files = files.exclude(state=File.State.ARCHIVED)
    columns = ("pk", "version", "terms", "vectors", "vector_model", "unindexed")
    rows = list(files.values_list(*columns, named=True))
    query, embedder = query[:MAX_QUERY].strip(), load_embedder()
    model = embedder.model if embedder else None
    waiting = sum(row.unindexed or row.vector_model != model for row in rows) if model else 0
    hybrid = embedder is not None and _understands(embedder, query)

    hits = []
    if rows and query:
        documents = [Document(r.terms, r.vectors if r.vector_model == model else b"") for r in rows]
        comparable = hybrid and any(document.vectors for document in documents)
        matches = rank(documents, query, _words(query), embedder if comparable else None, limit)
        hits = _hits({rows[match.document][:2]: match for match in matches})
    return Found(hits, len(rows), waiting, "hybrid" if hybrid else "keyword")


def _understands(embedder: Embedder, query: str) -> bool:
    """The default model reads only Latin script: to it, all codes or all Chinese look alike."""
    return embedder.model != DEFAULT_MODEL or LATIN_WORD.search(query) is not None


def _words(query: str) -> list[str]:
    """The query's terms, less single characters that would match nearly anything."""
    words = list(dict.fromkeys(terms(query)))
    if ONE_UNSPACED_WORD.fullmatch(query):
        return [word for word in words if len(word) > 1]
    return [word for word in words if not HIRAGANA.fullmatch(word)][:MAX_WORDS]


def _hits(matches: dict[tuple[int, int], Match]) -> list[Hit]:
    """Fetch the text of the matches, given by file and version, and drop any that just changed."""
    rows = File.objects.filter(pk__in=[pk for pk, _ in matches]).values_list(
        "pk", "version", "path", "aliases", "summary", "summary_given", "body", "state", "used_on"
    )
    hits, unmarked = [], []
    for pk, version, path, aliases, summary, given, body, state, used_on in rows:
        if match := matches.get((pk, version)):
            texts = index.passages(path, aliases, summary if given else "", body)
            # When only the label matches, the file's first lines are what was asked for.
            best = [texts[n] for n in match.passages if n] or texts[1:]
            best = best[:SNIPPET_PASSAGES]
            snippet = lines.shorten(" … ".join(best), SNIPPET)
            hits.append(
                Hit(path, round(match.score, 4), snippet, state == File.State.ARCHIVED, best)
            )
            if used_on < timezone.localdate():
                unmarked.append(pk)
    if unmarked:
        mark_used(unmarked)
    return sorted(hits, key=lambda hit: (-hit.score, hit.path))
