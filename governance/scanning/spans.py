"""What a scanner finds, and how it is hidden."""

from collections.abc import Iterable
from typing import NamedTuple

MASK = "[masked]"


class Span(NamedTuple):
    start: int
    end: int
    kind: str
    """A noun phrase fit for a message, such as `a card number`."""


def merged(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with those that overlap joined into one."""
    result: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if result and span.start < result[-1].end:
            result[-1] = result[-1]._replace(end=max(span.end, result[-1].end))
        else:
            result.append(span)
    return result


def hide(text: str, spans: Iterable[Span]) -> str:
    parts, position = [], 0
    for span in merged(spans):
        parts += [text[position : span.start], MASK]
        position = span.end
    return "".join(parts) + text[position:]
