"""A file as its facts: one to a line."""

import re
import unicodedata
from collections.abc import Collection

from charter_client.keywords import terms

MARKER = re.compile(r"\s*(?:(?:#{1,6}|[-*+•]|\d{1,3}[.)])\s+)?")
WORD = re.compile(r"[^\W_]")
LINK = re.compile(r"\[\[([^\[\]\n]{1,120})\]\]")
MAX_LINKS = 10
REWORDED = 0.3
"""The share of their words that two lines have in common when one is a rewording of the other."""


def plain(line: str) -> str:
    """The line without its list or heading mark."""
    return MARKER.sub("", line, count=1).strip()


def key(line: str) -> str:
    """Equal for lines that differ only in case, spacing, list mark or full stop."""
    return " ".join(unicodedata.normalize("NFKC", plain(line)).casefold().split()).rstrip(".。")


def is_heading(line: str) -> bool:
    return re.match(r"\s*#{1,6}\s", line) is not None


def facts(body: str) -> dict[str, str]:
    """The lines that say something, in order and once each, by their keys."""
    return {key(line): line for line in body.split("\n") if WORD.search(line)}


def without(body: str, keys: Collection[str]) -> str:
    return "\n".join(line for line in body.split("\n") if key(line) not in keys)


def news(body: str, text: str) -> str:
    """The text less the facts that the body has already; empty if that is all it says."""
    held = {key(line) for line in body.split("\n")} | {""}
    offered = text.split("\n")
    if held.issuperset(map(key, offered)):
        return ""
    return "\n".join(
        line
        for line in offered
        if key(line) not in held or is_heading(line) or not WORD.search(line)
    )


def appended(body: str, text: str) -> str:
    """The body with the text's news as its last lines."""
    if not (text := news(body, text)):
        return body
    if body.endswith("\n"):
        return body + text.removesuffix("\n") + "\n"
    return f"{body}\n{text}" if body else text


def links(body: str) -> list[str]:
    return list(dict.fromkeys(LINK.findall(body)))[:MAX_LINKS]


def resembling(candidates: Collection[str], others: Collection[str]) -> set[str]:
    """The candidates that read like a rewording of one of the others."""
    theirs = [set(terms(other)) for other in others]
    ours = {line: set(terms(line)) for line in candidates} if theirs else {}
    return {
        line
        for line, words in ours.items()
        if any(len(words & other) > REWORDED * len(words | other) for other in theirs)
    }


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
