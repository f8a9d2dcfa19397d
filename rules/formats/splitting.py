"""Where one rule ends and the next begins.

Blocks form an outline: a heading holds its section, a lead-in its list, an item what is indented
under it. A short branch is one rule. A section, a long branch or one with tags inside it is divided
among its children, of which the first stays with the parent.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from charter_client.catalogue import SAFETY
from rules.formats.blocks import Block, Kind, read_blocks
from rules.formats.limits import MAX_RULES
from rules.formats.paragraphs import divide, is_long
from rules.formats.spans import Unbreakable

UNTAGGED = "P1-CORE"
CODE_INDENT = 4
MOST_LINES = 10 * MAX_RULES
"""Beyond this, short lines are joined as they are read, which bounds the outline's memory."""
TITLES = (Kind.HEADING, Kind.SECTION)
COLONS = (":", "：")
EXAMPLES = re.compile(r"(?:^|_)examples?(?:[\W_]*\d*)?$", re.IGNORECASE)
BARE_NAME = re.compile(r"\s*\S+\s+[\w`*]{1,30}", re.ASCII)


@dataclass(slots=True)
class Piece:
    """The text of one rule, as offsets."""

    start: int
    end: int
    priority: str
    heading: str
    words_start: int | None
    """Where the text after its headings begins, if there is any."""


@dataclass(slots=True)
class Node:
    block: Block
    parent: "Node | None"
    priority: str
    heading: str
    end: int
    """Where the last descendant ends."""
    is_first_child: bool
    has_children: bool = False
    holds_tags: bool = False
    divided: bool = False


def split(text: str) -> list[Piece]:
    """Pieces in order, with nothing but white space around and between them."""
    pieces: list[Piece] = []
    for node in _outline(text):
        block = node.block
        node.divided = _is_divided(text, node)
        if not pieces or _starts_rule(text, node, pieces[-1]):
            pieces.append(Piece(block.start, block.end, node.priority, node.heading, None))
        piece = pieces[-1]
        piece.end = block.end
        if piece.words_start is None:
            piece.heading = node.heading
            piece.words_start = None if block.kind in TITLES else block.start
    return _coarsened(pieces)


def _is_divided(text: str, node: Node) -> bool:
    block = node.block
    if not node.has_children or (node.parent and not node.parent.divided):
        return False
    is_section = block.kind in TITLES and not EXAMPLES.search(block.label)
    return is_section or node.holds_tags or is_long(text, block.start, node.end)


def _starts_rule(text: str, node: Node, last: Piece) -> bool:
    block = node.block
    if block.tag:
        return True
    if block.kind is Kind.TRAILER or _completes(text, node, last):
        return False
    return node.parent is None or (node.parent.divided and not node.is_first_child)


def _completes(text: str, node: Node, last: Piece) -> bool:
    """Whether the block answers a dangling colon, or is an item that only names a thing."""
    block = node.block
    if block.kind in TITLES or node.priority != last.priority:
        return False
    is_name = block.kind is Kind.ITEM and BARE_NAME.fullmatch(text, block.start, node.end)
    dangles = text[last.end - 1] in COLONS and text[node.end - 1] not in COLONS
    return dangles or bool(is_name and not block.after_blank)


def _blocks(text: str) -> Iterator[Block]:
    unbreakable = Unbreakable(text)
    least = len(text) // MAX_RULES if text.count("\n") > MOST_LINES else 0
    for block in read_blocks(text, unbreakable, least):
        if block.kind is Kind.TEXT and not block.tag:
            yield from divide(text, block, unbreakable, least)
        else:
            yield block


def _outline(text: str) -> list[Node]:
    nodes: list[Node] = []
    branch: list[Node] = []
    open_sections: Counter[str] = Counter()
    for block in _blocks(text):
        while branch and not _holds(text, branch[-1], block):
            branch.pop()
        node = _attach(block, branch[-1] if branch else None)
        nodes.append(node)
        if block.kind is not Kind.TRAILER:
            branch.append(node)
        if block.kind is Kind.SECTION:
            open_sections[block.label] += 1
        while open_sections[block.closes]:
            closed = branch.pop().block
            if closed.kind is Kind.SECTION:
                open_sections[closed.label] -= 1
                if closed.label == block.closes:
                    break
    for node in reversed(nodes):
        if parent := node.parent:
            parent.end = max(parent.end, node.end)
            parent.holds_tags |= node.holds_tags or bool(node.block.tag)
    return nodes


def _attach(block: Block, parent: Node | None) -> Node:
    label = block.label.replace("_", " ") if block.kind is Kind.SECTION else block.label
    node = Node(
        block,
        parent,
        priority=block.tag or (parent.priority if parent else UNTAGGED),
        heading=label or (parent.heading if parent else ""),
        end=block.end,
        is_first_child=parent is not None and not parent.has_children,
    )
    if parent:
        parent.has_children = True
    return node


def _holds(text: str, node: Node, block: Block) -> bool:
    above = node.block
    if above.kind is Kind.SECTION or block.kind is Kind.TRAILER:
        return True
    if above.kind is Kind.HEADING:
        return block.kind is not Kind.HEADING or block.level > above.level
    if block.kind is Kind.HEADING:
        return block.indent >= above.indent + CODE_INDENT
    if block.indent > above.indent + 1:
        return True
    if above.kind is Kind.ITEM:
        return False
    tail = text[max(above.start, above.end - 4) : above.end]
    leads_in = tail.rstrip("*_").endswith(COLONS)
    if block.kind is Kind.ITEM:
        return leads_in or tail.endswith("**") or not block.after_blank
    return leads_in and not node.has_children


def _coarsened(pieces: list[Piece]) -> list[Piece]:
    """Join neighbours until the limit is met, so that no prompt is refused for its shape."""
    size = math.ceil(len(pieces) / MAX_RULES)
    if size <= 1:
        return pieces
    joined = []
    for index in range(0, len(pieces), size):
        group = pieces[index : index + size]
        protected = any(piece.priority == SAFETY for piece in group)
        priority = SAFETY if protected else group[0].priority
        joined.append(replace(group[0], end=group[-1].end, priority=priority))
    return joined
