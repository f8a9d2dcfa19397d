"""Qualities that an answer can be asked to have, and which of them rule each other out."""

import re
from collections import defaultdict
from itertools import permutations
from typing import NamedTuple

from rules.checks.language.words import entries, load

_LISTS = load("qualities")
KINDS, DEPTHS, FORMS, TONES, TONE_CLASHES = (
    {name: entries(text) for name, text in _LISTS[table].items()}
    for table in ("kinds", "depths", "forms", "tones", "tone_clashes")
)
LANGUAGES = frozenset(entries(_LISTS["languages"]))
USERS_LANGUAGE = "the user's language"
LANGUAGE_PHRASES = ("in {}", "into {}", "only {}", "{} only", "use {}", "using {}", "any {}")
FORMS |= {
    name: [*FORMS.get(name, ()), *(phrase.format(name) for phrase in LANGUAGE_PHRASES)]
    for name in LANGUAGES
}


def _opposites() -> dict[str, set[str]]:
    tones = ((tone, other) for tone, others in TONE_CLASHES.items() for other in others)
    opposites = defaultdict(set)
    for group in (*map(entries, _LISTS["exclusive"]), {*LANGUAGES, USERS_LANGUAGE}, *tones):
        for one, other in permutations(group, 2):
            opposites[one].add(other)
    return {name: opposites[name] for name in TONES | DEPTHS | FORMS}


OPPOSITES = _opposites()
PHRASES = {
    tuple(phrase.split()): name
    for name, phrases in (TONES | DEPTHS | FORMS).items()
    for phrase in phrases
}
FIRST_WORDS = {phrase[0] for phrase in PHRASES}
UNSPACED = "|".join(word for word in FIRST_WORDS if not word.isascii())
TOKEN = re.compile(rf"\"[^\"]*\"|{UNSPACED}|[a-z]+|\S")
MANNER = re.compile(
    r"\b(?:tones?|style|voice|manner|language|mood|register|wording|vocabulary|terminology|outlook"
    r"|attitude|atmosphere|approach|ending|english|words|terms|expressions|perspective|things"
    r"|aspects|sense|way|convey|audience)\b"
)
MANNER_OR_FORM = re.compile(
    rf"{MANNER.pattern}|\b(?:format\w*|structur\w*|organi[sz]\w*|letters|sound|feel|return\w*"
    r"|valid|object|highly|clear|direct|consistent\w*|translate|follow\w*|narrat\w*|order)\b"
)
IN_PARAGRAPHS = re.compile(r"\b(?:(?:in|into|as) (?:[\w-]+ ){1,3}|complete |full )paragraphs?\b")
DETAILS = {",", ":", "with", "that", "to", "followed", "containing", "where", "using"}
"""After a form, these open its details and no longer say what has that form."""
OF_BEING = re.compile(
    r"\b(?:be|stay|remain|sound|feel|seem|keep|make|write|written|speak|come across|read)\b"
)


class Qualities(NamedTuple):
    names: frozenset[str] = frozenset()
    rest: str = ""
    """What is left of the clause without them."""


def qualities(clause: str) -> Qualities:
    clause = clause.replace("the prose", "the style").replace("snake_case", "snake case")
    found, rest = _split(
        TOKEN.findall(
            IN_PARAGRAPHS.sub("in paragraphs", clause).replace("-", " ").replace("'s ", " s ")
        )
    )
    if not found:
        return Qualities()
    is_bare = len(rest) <= 4 and "include" not in rest
    if not (is_bare or MANNER.search(clause) or OF_BEING.search(clause)):
        found -= TONES.keys()
    # `JSON or XML` offers a choice and `concise but thorough` a balance: neither takes a side.
    sided = frozenset(name for name in found if not OPPOSITES[name] & found)
    unspaced = re.sub(r"(?<=[^ -~]) ", "", " ".join(rest))
    return Qualities(sided, MANNER_OR_FORM.sub(" ", unspaced))


def _split(tokens: list[str]) -> tuple[set[str], list[str]]:
    """The qualities that the tokens name, and the other tokens up to the details of a form."""
    found: set[str] = set()
    rest = []
    index, in_details = 0, False
    while index < len(tokens):
        name, length = _phrase_at(tokens, index)
        if name:
            found.add(name)
        elif in_details or (tokens[index] in DETAILS and found & FORMS.keys()):
            in_details = True
        else:
            rest.append(tokens[index])
        index += length
    if "language" in tokens:
        found |= LANGUAGES.intersection(tokens)
    return found, rest


def _phrase_at(tokens: list[str], index: int) -> tuple[str, int]:
    if tokens[index] in FIRST_WORDS:
        for length in (3, 2, 1):
            if name := PHRASES.get(tuple(tokens[index : index + length])):
                return name, length
    return "", 1
