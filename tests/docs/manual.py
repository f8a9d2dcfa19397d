"""The repository's Markdown pages, read as GitHub reads them."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), ROOT / "client/README.md", *sorted(ROOT.glob("docs/*.md"))]
NOT_RUN = re.compile(r"<!-- not run: \S.* -->")


@dataclass
class Block:
    page: str
    line: int
    section: str
    language: str
    code: str
    output: str = "..."

    def __str__(self):
        return f"{self.page}:{self.line}"


def _tokens(page):
    """Each token, with the one before it."""
    tokens = MarkdownIt("gfm-like", {"linkify": False}).parse(page.read_text())
    return pairwise(tokens)


def _anchor(heading):
    return re.sub(r"[^\w -]", "", heading.content.lower()).replace(" ", "-")


def anchors(page):
    return {_anchor(token) for before, token in _tokens(page) if before.type == "heading_open"}


def links(page):
    spans = (span for _, token in _tokens(page) for span in token.children or ())
    return [target for span in spans if (target := span.attrGet("href") or span.attrGet("src"))]


def blocks(page):
    """The code to run. Python goes on from the Python just before it, as in one session."""
    found, section = [], ""
    name = page.relative_to(ROOT).as_posix()
    for before, token in _tokens(page):
        if before.type == "heading_open":
            section = _anchor(token)
        elif token.type == "fence" and token.info == "output":
            found[-1].output = token.content
        elif token.type == "fence" and token.info != "text":
            if NOT_RUN.match(before.content):
                continue
            if found and token.info == found[-1].language == "python":
                found[-1].code += token.content
            else:
                found.append(Block(name, token.map[0] + 1, section, token.info, token.content))
    return found
