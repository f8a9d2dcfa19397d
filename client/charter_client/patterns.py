"""Authors' patterns: RE2 syntax, case ignored, matched in time linear in the message."""

import logging
import unicodedata
from collections.abc import Iterator, Sequence

import re2

logger = logging.getLogger(__name__)

SET_MEMORY = 64 << 20


def _options() -> re2.Options:
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    options.max_mem = SET_MEMORY
    return options


def _encode(text: str) -> bytes:
    return unicodedata.normalize("NFC", text).encode(errors="replace")


class Patterns:
    """Many patterns, searched for in one pass. One that is not valid RE2 never matches."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._sets = list(_compile(list(enumerate(patterns)))) if patterns else []

    def search(self, text: str) -> list[int]:
        """The indexes of the patterns found in the text, in order."""
        encoded = _encode(text)
        return sorted(
            indexes[found]
            for compiled, indexes in self._sets
            for found in compiled.Match(encoded) or ()
        )


def _compile(patterns: list[tuple[int, str]]) -> Iterator[tuple[re2.Set, list[int]]]:
    compiled = re2.Set.SearchSet(_options())
    try:
        for _, pattern in patterns:
            compiled.Add(_encode(pattern))
        compiled.Compile()
    except re2.error:
        # Either one pattern is invalid or together they are too large: halving settles both.
        if half := len(patterns) // 2:
            yield from _compile(patterns[:half])
            yield from _compile(patterns[half:])
        else:
            logger.warning("The pattern %r is not valid RE2 and is ignored.", patterns[0][1])
    else:
        yield compiled, [index for index, _ in patterns]
