"""The prose of a rule, sentence by sentence, without its code, tables and examples."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from governance.scanning.secrets import mask
from rules.checks.language.remembering import remembered
from rules.formats.tags import TAG

NOT_PROSE = re.compile(
    r"^[ \t>*+-]*+(?P<fence>`{3,}+|~{3,}+)[^`\n]*+\n.*?(?:^[ \t>]*+(?P=fence)|\Z)"
    r"|<(?P<element>[\w-]{0,20}example[\w-]{0,20})>.*?(?:</(?P=element)>|\Z)",
    re.MULTILINE | re.DOTALL,
)
HEADING = re.compile(r"#{1,6}[ \t]+(.+)|<([\w-]+)(?:\s[^<>]*)?>$|\*\*([^*.!]{1,80})\*\*:?$")
MARKER = re.compile(r"(?:[-*+•>]|\d{1,3}[.)])[ \t]+(?:\[[ x]\] )?")
AFTER_A_TAG = re.compile(r"^[*_`]*[\s:–—-]+")
NOT_A_SENTENCE = re.compile(r"\||</|!!!|\{%")
BRANCH = re.compile(r"\{%-?\s*(?:(?P<end>endif)|(?:el)?if|else)[^%]{0,200}%\}")
SENTENCE_END = re.compile(
    r"""(?<!e\.g)(?<!i\.e)(?<!\bvs)(?<!\b[DM]r)(?<!Mrs)(?<!\b[A-Z])[.!?][*_)]{0,3}\s+(?![a-z])
      | [.!?]["”]\s+(?=[A-Z]) | [。！？]""",
    re.VERBOSE,
)
QUOTATION = re.compile(r'"[^"]{1,200}[^".!?]"|“[^”]{1,200}[^”.!?]”|"[^"]{1,200}(?=[.!?]")')
LONGEST = 600
"""Anything longer is data or a run-on list. Patterns never see it, which bounds their cost."""


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    """As written, but on one line."""
    heading: str
    """The nearest heading within the rule."""
    lead_in: str
    """The line that introduces the list which this is an item of."""
    branch: str
    """The template branch that it stands in."""
    before: str
    """The previous sentence of its paragraph."""


@remembered
def prose(body: str) -> str:
    """Secrets are masked here, while the words that give them away still stand beside them."""
    return NOT_PROSE.sub("\n", mask(body))


@remembered
def sentences(body: str) -> tuple[Sentence, ...]:
    found = []
    heading = lead_in = branch = ""
    for line, is_item in _paragraphs(prose(body)):
        if tag := BRANCH.search(line):
            branch = "" if tag["end"] else tag[0]
        if title := HEADING.match(line):
            heading, lead_in = title[1] or title[2] or title[3], ""
            # A heading that is the whole rule, or ends like a sentence, is an instruction.
            if not (title[1] and (line.endswith((".", "!")) or "\n" not in body.strip())):
                continue
            line, heading = heading, ""
        if NOT_A_SENTENCE.match(line):
            continue
        if typed := TAG.match(line):
            line = line[typed.end() :]
        before = ""
        for text in _split(AFTER_A_TAG.sub("", line)):
            if len(text) <= LONGEST:
                found.append(Sentence(text, heading, lead_in if is_item else "", branch, before))
                before = text
        if line.rstrip("*_").endswith((":", "：")):
            lead_in = before
        elif not is_item:
            lead_in = ""
    return tuple(dict.fromkeys(found))


def line_at(text: str, offset: int) -> str:
    return text[text.rfind("\n", 0, offset) + 1 :].partition("\n")[0]


def _paragraphs(text: str) -> Iterator[tuple[str, bool]]:
    """Each paragraph or list item with its wrapped lines joined, and whether it is an item."""
    lines: list[str] = []
    is_item = False
    for line in map(str.strip, [*text.splitlines(), ""]):
        marker = MARKER.match(line)
        carries_on = lines and line[:1].isalnum() and lines[-1][-1:] not in ".!?:>}|。：*"
        if marker or not carries_on or lines[0].startswith("#"):
            if lines:
                yield " ".join(" ".join(lines).split()), is_item
            lines, is_item = [], bool(marker)
        if line:
            lines.append(line[marker.end() :] if marker else line)


def _split(paragraph: str) -> Iterator[str]:
    hidden = QUOTATION.sub(lambda match: "x" * len(match[0]), paragraph)
    start = 0
    for end in [*(match.end() for match in SENTENCE_END.finditer(hidden)), len(paragraph)]:
        if text := paragraph[start:end].strip():
            yield text
        start = end
