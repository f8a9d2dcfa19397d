"""What each file keeps for search: the terms and the vector of each of its passages.

Terms are saved with the text, so a write is found at once. Vectors follow from a worker. Both live
in the file's own row and nowhere else, so they go when it goes.
"""

import textwrap
from collections.abc import Mapping

from charter_client.embeddings import Embedder
from charter_client.keywords import terms
from memory import lines, paths
from memory.models import File

PASSAGE = 400
SCALE = 254
"""From a unit vector's parts to bytes. In practice no part is beyond a half."""


def passages(path: str, aliases: list[str], summary: str, body: str) -> list[str]:
    """The file's label, then each fact; a long one in pieces, so that all of it is searched."""
    found = [", ".join(filter(None, [paths.title(path), *aliases, summary]))]
    for line in map(lines.plain, lines.facts(body).values()):
        short = len(line) <= PASSAGE
        found += [line] if short else textwrap.wrap(line, PASSAGE, break_on_hyphens=False)
    return found


def passages_of(file: File) -> list[str]:
    return passages(file.path, file.aliases, file.given_summary, file.body)


def vectors_by_passage(file: File) -> dict[str, bytes]:
    if not file.vectors:
        return {}
    texts = passages_of(file)
    packed, width = bytes(file.vectors), len(file.vectors) // len(texts)
    rows = (packed[start : start + width] for start in range(0, len(packed), width))
    return {text: row for text, row in zip(texts, rows, strict=True) if any(row)}


def refresh(file: File, vectors: Mapping[str, bytes]) -> None:
    """Index the file's text, keeping the vectors of passages that are unchanged."""
    texts = passages_of(file)
    # Two spaces apart, so that counting " term " finds neighbours too.
    file.terms = "\n".join(f" {'  '.join(terms(text))} " for text in texts)
    file.vectors = _packed(texts, vectors)
    file.unindexed = not vectors.keys() >= set(texts)


def embed_some(file: File, embedder: Embedder, most: int) -> None:
    """Add up to `most` missing vectors, unless the file has changed or gone in the meantime."""
    vectors = vectors_by_passage(file) if file.vector_model == embedder.model else {}
    texts = passages_of(file)
    missing = [text for text in dict.fromkeys(texts) if text not in vectors]
    made = embedder.embed(missing[:most], cache=False)
    rows = (made * SCALE).round().clip(-127, 127).astype("int8")
    vectors.update(zip(missing, (row.tobytes() for row in rows), strict=False))
    File.objects.filter(pk=file.pk, version=file.version).update(
        vectors=_packed(texts, vectors), vector_model=embedder.model, unindexed=len(missing) > most
    )


def _packed(texts: list[str], vectors: Mapping[str, bytes]) -> bytes:
    """One row a passage, of zeros where its vector is still to come."""
    blank = bytes(len(next(iter(vectors.values()), b"")))
    return b"".join(vectors.get(text, blank) for text in texts)
