"""A prompt on disk, file or folder, that can say where a finding is."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from charter_client.catalogue import Catalogue
from governance.scanning.spans import MASK
from rules.checks.finding import Finding
from rules.checks.reporting import conceal
from rules.formats.decoding import read_bytes
from rules.formats.errors import FormatError, in_file
from rules.formats.layout import MANIFEST, folder_of
from rules.formats.reading import read_prompt


class Location(NamedTuple):
    path: Path
    line: int = 1
    width: int = 1


@dataclass(frozen=True)
class Source:
    path: str
    """As it was typed."""
    catalogue: Catalogue
    home: Path
    """The file that stands for the whole prompt."""
    places: Mapping[str, tuple[Path, int]]
    verbatim: bool = True

    def locate(self, finding: Finding) -> list[Location]:
        """One location for each of the finding's rules, or else the prompt's own."""
        quotes = dict(zip(finding.rules, finding.quotes, strict=False))
        return [self._find(key, quotes.get(key, "")) for key in finding.rules] or [
            Location(self.home)
        ]

    def _find(self, key: str, quote: str) -> Location:
        path, first_line = self.places[key]
        if not self.verbatim:
            return Location(path, first_line)
        body = self.catalogue.rules_by_key[key].body
        index = _quoted_line(body, quote)
        return Location(path, first_line + index, len(body.split("\n")[index]))


def read_source(typed: str) -> Source:
    path = Path(typed)
    if path.is_dir():
        # Imported late: validating a folder's fields loads pydantic, which a file does not need.
        from rules.formats.folder import read_folder

        folder = read_folder(path)
        return Source(typed, folder.catalogue, path / MANIFEST, folder.places)
    with in_file(path):
        if root := folder_of(path):
            raise FormatError(f"This is one file of an exported prompt. Give the folder, {root}.")
        imported = read_prompt(read_bytes(path), path.name)
    places = {key: (path, line) for key, line in imported.lines.items()}
    return Source(typed, imported.catalogue, path, places, imported.verbatim)


def _quoted_line(body: str, quote: str) -> int:
    """A quote is masked and on one line, so it is found by counting the words before it."""
    if "\n" not in body:
        return 0
    shown, quote = conceal(body), quote.strip("…")
    flat = " ".join(shown.split())
    start = flat.find(quote)
    if start < 0:
        return 0
    words_before = flat.count(" ", 0, start + max(0, quote.find(MASK)))
    for index, line in enumerate(shown.split("\n")):
        words_before -= len(line.split())
        if words_before < 0:
            return index
    return 0
