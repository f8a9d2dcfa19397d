"""Stretches of a prompt that no rule boundary may fall inside."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from rules.formats.front_matter import FRONT_MATTER

Span = tuple[int, int]

FENCE = re.compile(
    r"^[ \t]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?(?P<mark>`{3,}+(?!.*`)|~{3,}+)(?P<info>.*)",
    re.MULTILINE,
)
JINJA_BLOCK = re.compile(
    r"\{%[-+]?\s*+(?P<end>end)?"
    r"(?P<name>if|for|block|macro|call|filter|with|raw|autoescape|trans|set(?![^%=]{0,200}=))\b"
)
DELIMITED = (("{%", "%}"), ("{{", "}}"), ("{#", "#}"), ("<!--", "-->"))


class Spans:
    """Answers whether an offset lies strictly inside any of the spans."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self.starts: list[int] = []
        self.ends: list[int] = []
        for start, end in sorted(spans):
            if self.ends and start < self.ends[-1]:
                self.ends[-1] = max(self.ends[-1], end)
            else:
                self.starts.append(start)
                self.ends.append(end)

    def __contains__(self, offset: int) -> bool:
        index = bisect_left(self.starts, offset)
        return index > 0 and offset < self.ends[index - 1]


class Unbreakable(Spans):
    """Fences, Jinja blocks and tags, comments and front matter. What never closes is plain text."""

    def __init__(self, text: str) -> None:
        fences = list(_fences(text))
        spans = [*fences, *_jinja_blocks(text), *_delimited(text)]
        if front_matter := FRONT_MATTER.match(text):
            spans.append((front_matter.start("fields") - 1, front_matter.end() - 1))
        super().__init__(spans)
        self.fenced = Spans(fences)


def _fences(text: str) -> Iterator[Span]:
    lines = list(FENCE.finditer(text))
    longest_closer = {"`": 0, "~": 0}
    closable = set()
    for line in reversed(lines):
        mark = line["mark"]
        if len(mark) <= longest_closer[mark[0]]:
            closable.add(line.start())
        elif not line["info"].strip():
            longest_closer[mark[0]] = len(mark)
    opener = None
    for line in lines:
        if opener is None:
            opener = line if line.start() in closable else None
        elif line["mark"].startswith(opener["mark"]) and not line["info"].strip():
            yield opener.start(), line.end("mark")
            opener = None


def _jinja_blocks(text: str) -> Iterator[Span]:
    opened: dict[str, list[int]] = defaultdict(list)
    for tag in JINJA_BLOCK.finditer(text):
        starts = opened[tag["name"]]
        if not tag["end"]:
            starts.append(tag.start())
        elif starts:
            yield starts.pop(), tag.end()


def _delimited(text: str) -> Iterator[Span]:
    for opener, closer in DELIMITED:
        start = None
        for mark in re.finditer(f"{re.escape(opener)}|{re.escape(closer)}", text):
            if mark[0] == opener:
                start = mark.start()
            elif start is not None:
                # A stray `{{` must not pair with the end of some JSON paragraphs later.
                if opener != "{{" or text.find("\n\n", start, mark.end()) < 0:
                    yield start, mark.end()
                start = None
