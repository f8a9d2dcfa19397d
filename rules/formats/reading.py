"""A prompt file as a catalogue whose resident text is that file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from charter_client.catalogue import SAFETY, Catalogue, Rule, Settings
from governance.scanning.secrets import mask
from rules.formats import naming
from rules.formats.decoding import decode
from rules.formats.errors import FormatError
from rules.formats.front_matter import split_front_matter
from rules.formats.langfuse import read_export
from rules.formats.splitting import Piece, split
from rules.formats.tags import lift_tag


@dataclass(frozen=True)
class Imported:
    catalogue: Catalogue
    lines: Mapping[str, int]
    """The line of the file on which each rule begins, by key."""
    metadata: Mapping[str, Any] = field(default_factory=dict)
    """What the format says about the text, such as `description`, `globs` and `always_apply`."""
    verbatim: bool = True
    """False where the text is one string inside JSON, so that its lines are not the file's."""

    @property
    def scope(self) -> dict[str, Any]:
        """When the file applies, with any secret masked, as no check reads it."""
        found = self.metadata
        return {
            "always_apply": found.get("always_apply") is True,
            "description": mask(str(found.get("description") or ""))[:1000],
            "globs": [mask(glob) for glob in found.get("globs", [])[:20]],
        }


def read_prompt(data: bytes, name: str = "", *, prompt: str = "") -> Imported:
    """Split the file called `name`. `prompt` chooses among those of a Langfuse export."""
    whole = decode(data)
    export = read_export(whole, name, prompt)
    metadata, text = export or split_front_matter(whole, name)
    if not text.strip():
        cause = "has no text beyond its metadata" if metadata else "is empty"
        raise FormatError(f"The file {cause}. Choose one that holds the prompt's text.")
    pieces = split(text)
    rules = _rules(text, pieces)
    settings = Settings(opening=text[: pieces[0].start], ending=text[pieces[-1].end :])
    if export:
        lines = [1] * len(rules)
    else:
        lines = _line_numbers(whole, [len(whole) - len(text) + piece.start for piece in pieces])
    return Imported(
        Catalogue(rules=tuple(rules), settings=settings),
        {rule.key: line for rule, line in zip(rules, lines, strict=True)},
        metadata,
        verbatim=not export,
    )


def _rules(text: str, pieces: list[Piece]) -> list[Rule]:
    keys = naming.Keys()
    headings = {heading: naming.phrase(heading) for heading in {piece.heading for piece in pieces}}
    rules: list[Rule] = []
    for index, piece in enumerate(pieces):
        heading = headings[piece.heading]
        words = "" if piece.words_start is None else text[piece.words_start : piece.end]
        opening = naming.phrase(words)
        gap = text[pieces[index - 1].end : piece.start] if index else "\n\n"
        rule = Rule(
            key=keys.claim(naming.key_stem(heading, opening)),
            title=naming.title(heading, opening),
            body=text[piece.start : piece.end],
            priority=piece.priority,
            layer="L0" if piece.priority == SAFETY else "L1",
            position=index + 1,
            gap=gap,
            continues="" if "\n" in gap else rules[-1].key,
        )
        rules.append(lift_tag(rule))
    return rules


def _line_numbers(text: str, offsets: list[int]) -> list[int]:
    numbers = []
    line, counted = 1, 0
    for offset in offsets:
        line += text.count("\n", counted, offset)
        counted = offset
        numbers.append(line)
    return numbers
