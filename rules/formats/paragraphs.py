"""Dividing a paragraph that is really several rules."""

import re
from collections.abc import Iterator
from dataclasses import replace

from rules.formats.blocks import SENTENCE_ENDS, Block
from rules.formats.spans import Unbreakable

LONG = 1_600
"""The weight above which a paragraph or a list is too much to review as one rule."""
COMFORTABLE = 500
FEWEST_LISTED_LINES = 3

LINE_BREAK = re.compile(r"(?<=[.!?。！？；>])(?P<gap>[ \t]*+\n)")
SENTENCE_BREAK = re.compile(
    r"""(?: [。！？]++ [”’」』）]*+
          | (?<!\be\.g) (?<!\bi\.e) (?<!\bvs) (?<!\d) [.!?।؟] ["”’)]?+ (?=\s++[^a-z])
          | </[\w-]++> (?=\s*+<\w)
        ) (?P<gap>\s*\n|\s*+)""",
    re.VERBOSE,
)


def weight(text: str) -> int:
    """Length in Latin letters' worth: a Chinese character says about as much as four."""
    return len(text) + (len(text.encode()) - len(text)) * 3 // 2


def is_long(text: str, start: int, end: int) -> bool:
    return end - start > LONG or weight(text[start:end]) > LONG


def divide(text: str, paragraph: Block, unbreakable: Unbreakable, least: int) -> Iterator[Block]:
    """One block a line where each line is a statement; a few sentences each where it is long."""
    lines = text[paragraph.start : paragraph.end].split("\n")
    statements = sum(line.rstrip().endswith(SENTENCE_ENDS) for line in lines)
    listed = len(lines) >= FEWEST_LISTED_LINES and statements > 0.75 * len(lines)
    parts = _cut(text, paragraph, LINE_BREAK, least, unbreakable) if listed else [paragraph]
    for part in parts:
        if is_long(text, part.start, part.end):
            yield from _cut(text, part, SENTENCE_BREAK, COMFORTABLE, unbreakable)
        else:
            yield part


def _cut(
    text: str, block: Block, breaks: re.Pattern[str], least: int, unbreakable: Unbreakable
) -> Iterator[Block]:
    start = block.start
    for match in breaks.finditer(text, block.start, block.end):
        end, following = match.span("gap")
        if following < block.end and end not in unbreakable and weight(text[start:end]) >= least:
            yield replace(block, start=start, end=end, closes="")
            start = following
    yield replace(block, start=start)
