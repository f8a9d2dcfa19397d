"""The verbs that the checks know, and how an order is told from a description."""

import re

from charter_client.keywords import STOP_WORDS
from rules.checks.language.words import entries, load

_LISTS = {name: frozenset(entries(text)) for name, text in load("verbs").items()}
TOPIC_VERBS = _LISTS["topic"]
REVEALING_VERBS = _LISTS["revealing"]
USING_VERBS = _LISTS["using"]
SPEAKING_VERBS = TOPIC_VERBS | REVEALING_VERBS | _LISTS["speaking"]
SAYING_VERBS = SPEAKING_VERBS | USING_VERBS | _LISTS["including"]
"""Verbs that only put something in the answer, so that any one may stand for another."""
VERBS = SAYING_VERBS | _LISTS["acting"]
IRREGULAR = {
    "written": "write",
    "given": "give",
    "made": "make",
    "told": "tell",
    "shown": "show",
    "brought": "bring",
}

VERB_AND_OBJECT = re.compile(
    r"(?!\w+(?:ing|ed|ly|[^s]s) )[a-z]{3,} (?:the|an?|all|any|every|each|your|how|why|what|at least"
    r"|some|both|readers|users|yourself|only|specific|two|three|up with|off the|out the|his|her"
    r"|their|its|my|our|them|it|everything) "
)
"""`Waive the fee`: an unknown word is taken for a verb if an object follows it."""
NOT_A_VERB = re.compile(
    r"(?:for|with|from|that|this|what|how|why|are|was|not|and|about|over|like) "
)
BARE_VERB = re.compile(
    r"(?!\w+(?:ing|ed|ly|[^s]s) |(?:all|every|each|both|one|other|most|many) )[a-z]{3,}"
    r"(?: (?!(?:is|are|has|have|was|were|do|does|not)\b)\S+){2,7}"
)
"""`Squash commits before merging`: so is the first word of a short clause with no other verb."""
USED_AS_A_NOUN = re.compile(r"(?!\S+ (?:an?|the) )\S+ (?:(?:\S+ )?(?:is|are|has|was|were)|of)\b")
"""`Order numbers are`, `use of`."""


def is_imperative(text: str) -> bool:
    if text.partition(" ")[0].rstrip(":,") in VERBS:
        return not USED_AS_A_NOUN.match(text)
    if VERB_AND_OBJECT.match(text):
        return not NOT_A_VERB.match(text)
    return bool(BARE_VERB.fullmatch(text)) and text.partition(" ")[0] not in STOP_WORDS


def plain_form(word: str) -> str:
    """The known verb of which this is a form, or nothing."""
    root = re.sub(r"(?:ing|ed)$", "", word)
    forms = (word, root, f"{root}e", root[:-1]) if root != word else (word,)
    return IRREGULAR.get(word) or next((form for form in forms if form in VERBS), "")
