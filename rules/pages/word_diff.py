"""Two texts as one, with what was removed and added marked word by word."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+ ?|\s+|.")
MAX_COMPARISONS = 1_000_000
"""Matching is quadratic, so a longer passage is shown as replaced whole."""


def word_diff(before: str, after: str) -> SafeString:
    parts = []
    for same, old, new in _runs(before.splitlines(True), after.splitlines(True)):
        words = [(same, old, new)] if same else _runs(WORD.findall(old), WORD.findall(new))
        parts += [escape(a) if equal else _replacement(a, b) for equal, a, b in words]
    return mark_safe("".join(parts))


def value_diff(before: str, after: str) -> SafeString:
    """As `word_diff`, but a lone value such as `P0-SEC` or `8000` is replaced whole."""
    if len(before.split()) == len(after.split()) == 1:
        return format_html("<del>{}</del> → <ins>{}</ins>", before, after)
    return word_diff(before, after)


def _runs(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[bool, str, str]]:
    matcher = SequenceMatcher(a=old, b=new, autojunk=False)
    if len(old) * len(new) > MAX_COMPARISONS:
        yield old == new, "".join(old), "".join(new)
        return
    for tag, i, j, k, m in matcher.get_opcodes():
        yield tag == "equal", "".join(old[i:j]), "".join(new[k:m])


def _replacement(old: str, new: str) -> str:
    marks = (("del", old), ("ins", new))
    return "".join(format_html("<{0}>{1}</{0}>", tag, text) for tag, text in marks if text)
