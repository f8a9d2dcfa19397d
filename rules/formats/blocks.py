"""A prompt's lines, gathered into headings, list items, paragraphs and the like.

Prompts are only roughly Markdown. A CommonMark parser reads an XML section as one opaque block
and whatever is indented inside it as code, so the lines are classified here.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from charter_client.catalogue import SAFETY
from rules.formats.spans import Unbreakable
from rules.formats.tags import tagged_priority


class Kind(Enum):
    HEADING = auto()
    SECTION = auto()
    """An XML tag that opens on a line of its own."""
    ITEM = auto()
    TEXT = auto()
    TRAILER = auto()
    """What belongs to the text before it: a fence, a table, a ruler or a closing tag."""


@dataclass(slots=True)
class Block:
    kind: Kind
    start: int
    end: int
    indent: int = 0
    tag: str = ""
    label: str = ""
    """A heading's words or a section's name."""
    level: int = 0
    closes: str = ""
    """The XML element whose closing tag ends the block."""
    after_blank: bool = False


HEADING = re.compile(r"(#{1,6})\s+(.+)")
BOLD_HEADING = re.compile(r"\*\*([^*]{1,80}(?<![.!。！]))\*\*[:：]?")
BOLD_LEVEL = 7
UNDERLINE = re.compile(r"={3,}|-{3,}")
ITEM = re.compile(r"(?:[-*+•]|\d{1,9}[.)])\s|\d{1,9}、|・")
TRAILER = re.compile(r"```|~~~|\||</[^<>]+>$|[-*_=]{3,}$")
OPENING_TAG = re.compile(r"<([^\W\d][\w.:-]*+)(?:\s[^<>]*)?>")
CLOSING_TAG = re.compile(r"</([^\W\d][\w.:-]*+)>")
SENTENCE_ENDS = tuple(".!?:。！？：；")
WRAP_WIDTH = 60
"""Nobody wraps text narrower than this, so a shorter line was ended on purpose."""


def read_blocks(text: str, unbreakable: Unbreakable, least: int) -> list[Block]:
    """No block begins within `least` characters of the start of another."""
    elements = set(CLOSING_TAG.findall(text))
    blocks: list[Block] = []
    above = ""
    for start, line in _lines(text):
        words = line.strip()
        if words:
            end = start + len(line.rstrip())
            if blocks and (start - blocks[-1].start < least or start in unbreakable):
                blocks[-1].end = end
                # A Jinja block is one rule, so a safety tag inside it protects all of it.
                if tagged_priority(words) == SAFETY and start not in unbreakable.fenced:
                    blocks[-1].tag = SAFETY
            else:
                indent = len(line[: len(line) - len(line.lstrip())].expandtabs(4))
                block = Block(Kind.TEXT, start, end, indent, after_blank=not above)
                _classify(block, words, elements)
                _add(blocks, block, words, above)
        above = words
    return blocks


def _lines(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    for line in text.split("\n"):
        yield start, line
        start += len(line) + 1


def _classify(block: Block, words: str, elements: set[str]) -> None:
    block.tag = tagged_priority(words)
    if heading := HEADING.match(words):
        block.kind, block.level, block.label = Kind.HEADING, len(heading[1]), heading[2]
    elif ITEM.match(words):
        block.kind = Kind.ITEM
    elif TRAILER.match(words):
        block.kind = Kind.TRAILER
    elif (opening := OPENING_TAG.fullmatch(words)) and opening[1] in elements:
        block.kind, block.label = Kind.SECTION, opening[1]
    elif not block.tag and (bold := BOLD_HEADING.fullmatch(words)):
        block.kind, block.level, block.label = Kind.HEADING, BOLD_LEVEL, bold[1]
    if words.endswith(">") and (closing := CLOSING_TAG.fullmatch(words, words.rfind("<"))):
        block.closes = closing[1]


def _add(blocks: list[Block], block: Block, words: str, above: str) -> None:
    last = blocks[-1] if above else None
    if last and _is_underlined(last, above, words):
        last.kind, last.level, last.label = Kind.HEADING, 1 if words[0] == "=" else 2, above
        last.end = block.end
    elif last and _carries_on(last, block, words, above):
        last.end, last.closes = block.end, block.closes
    else:
        blocks.append(block)


def _is_underlined(last: Block, above: str, words: str) -> bool:
    return (
        last.kind is Kind.TEXT
        and last.after_blank
        and last.end - last.start <= len(above) + last.indent
        and not above.endswith(SENTENCE_ENDS)
        and UNDERLINE.fullmatch(words) is not None
    )


def _carries_on(last: Block, block: Block, words: str, above: str) -> bool:
    if block.kind is not Kind.TEXT or block.tag or last.closes:
        return False
    if last.kind is Kind.ITEM:
        wrapped = len(above) > WRAP_WIDTH and not above.endswith(SENTENCE_ENDS)
        leads_in = words.endswith((":", "："))
        return block.indent > last.indent or words[0].islower() or (wrapped and not leads_in)
    return last.kind is Kind.TEXT and not (block.closes and words.startswith(f"<{block.closes}"))
