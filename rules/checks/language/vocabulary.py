"""The stems by which texts are compared."""

import re
from functools import lru_cache

from charter_client.keywords import terms
from rules.checks.language.verbs import SAYING_VERBS
from rules.checks.language.words import any_of, entries, load

Stems = frozenset[str]

TOPICS = load("topics")
STEM_LENGTH = 6
"""Cut this short, `compare` meets `comparison` and `apology` meets `apologise`."""
WORD = re.compile(r"[^\W_]+")
HIRAGANA = re.compile("[\u3041-\u309f]+")
ANSWER = any_of(TOPICS["answer"])
THE_ANSWER = re.compile(
    r"\b(?:the|your|this|all|every|each) (?:(?:entire|whole|overall|final|total|blog|cover) )?"
    rf"{ANSWER}(?:'s|s)?\b"
    r"|\b(?:reference|detail|section|explanation)s? (?:to|about|on|of)\b"
    r"|(?<=al )(?:reference|detail)s\b"
    r"|\b(?:the |an? )?(?:assistant|agent|model|ai|bot)(?= (?:should|must|may))"
)
"""A name for the answer, a piece of it or whoever gives it, which says nothing of the topic."""
ALSO_TOPICS = {"address", "name", "reference", "list", "work", "support", "introduce"}
FILLER = {
    form
    for root in (*(SAYING_VERBS - ALSO_TOPICS), *entries(TOPICS["filler"]))
    for form in (root, f"{root}s", f"{root.rstrip('e')}ed", f"{root.rstrip('e')}ing")
}
"""Whole words, since by its stem `employment` would go with `employ`."""


def _cut(text: str) -> list[str]:
    return [term[:STEM_LENGTH] for term in terms(text)]


CANONICAL = {stem: group[0] for group in map(_cut, TOPICS["synonyms"]) for stem in group}


@lru_cache(maxsize=65_536)
def _word_stems(word: str) -> tuple[str, ...]:
    if word.isascii():
        return (word,) if word[0].isdigit() else tuple(CANONICAL.get(s, s) for s in _cut(word))
    # Hiragana mostly spells grammar, and a lone Han character says less than its pairs do.
    found = _cut(HIRAGANA.sub(" ", word))
    return tuple([term for term in found if len(term) > 1] or found)


def stems(text: str) -> list[str]:
    return [stem for word in WORD.findall(text.lower()) for stem in _word_stems(word)]


def stem_set(text: str) -> Stems:
    return frozenset(stems(text))


@lru_cache(maxsize=4_096)
def content(text: str) -> Stems:
    """The stems that say what a text is about."""
    words = WORD.findall(THE_ANSWER.sub(" ", text.lower()))
    return frozenset(stem for word in words if word not in FILLER for stem in _word_stems(word))


def share(part: Stems, whole: Stems) -> float:
    """How much of `part` is found in `whole`."""
    return len(part & whole) / len(part) if part else 0


def likeness(a: Stems, b: Stems) -> float:
    """The share of all their stems that both have."""
    common = len(a & b)
    return common / (len(a) + len(b) - common) if common else 0


def compatible(a: Stems, b: Stems) -> bool:
    """Whether two descriptions can be of the same thing: one says all that the other does."""
    return a <= b or b <= a


PEOPLE = stem_set("user customer reader people them")
