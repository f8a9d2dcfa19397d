"""Telling when two files say the same thing, or opposite things."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from charter_client.keywords import terms
from memory import lines, paths

ONE_VALUE = re.compile(
    r"\b(?:lives in|is based in|works (?:at|for|as)|reports to|is married to|was born (?:in|on)"
    r"|(?:name|birthday|time ?zone|role|title|manager|employer|favou?rite \w+) is)\b|^[\w ]{2,30}:"
)
"""What follows one of these can be only one thing at a time."""
NEGATION = re.compile(r"\b(?:no longer|not|never|cannot|can[’']t|\w+n[’']t)\b")
MAX_LENGTH = 300


@dataclass(frozen=True)
class Claim:
    line: str
    about: int
    """A checksum of what the line speaks of."""
    value: frozenset[str]
    denied: bool

    def relation(self, other: "Claim") -> str:
        """`repeated`, `contradicted` or nothing, for a claim about the same thing."""
        if self.value <= other.value or other.value <= self.value:
            return "repeated" if self.denied == other.denied else "contradicted"
        return "" if self.denied or other.denied else "contradicted"


def claims(path: str, facts: dict[str, str]) -> Iterator[Claim]:
    owner = terms(paths.title(path)) if paths.folder(path) else []
    for fact, line in facts.items():
        if len(fact) > MAX_LENGTH or lines.is_heading(line) or lines.LINK.search(line):
            continue
        statement, denials = NEGATION.subn("", fact)
        frame = ONE_VALUE.search(statement)
        end = frame.end() if frame else len(statement)
        about = set(terms(statement[:end])) - {"user"}
        # "Lives in Lyon" is about Alice in her file, and "Deadline: May" about its own project.
        if paths.folder(path) == "people" or (frame and frame[0].endswith(":")):
            about.update(owner)
        if about:
            checksum = zlib.crc32(" ".join(sorted(about)).encode())
            yield Claim(
                lines.plain(line), checksum, frozenset(terms(statement[end:])), bool(denials)
            )


def home(line: str, existing: str, new: str) -> str:
    """The most specific of two files for a line: the one it names, or else the narrower type."""
    words = set(terms(line))

    def specificity(path: str) -> tuple[bool, int]:
        folder = paths.folder(path)
        if not folder:
            return False, 0
        if words.issuperset(terms(paths.title(path))) or folder == "people":
            return True, -paths.FOLDERS.index(folder)
        return False, -paths.FOLDERS.index(folder)

    return max(existing, new, key=specificity)
