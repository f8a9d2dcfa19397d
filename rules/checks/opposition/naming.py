"""Whether a demand means the very thing that a ban names. An error needs that much."""

import re
from itertools import pairwise

from charter_client.keywords import terms
from rules.checks.language.directive import Directive
from rules.checks.language.vocabulary import PEOPLE, WORD, content, stem_set

VAGUE = PEOPLE | stem_set("details verbatim full too again now")
"""Words that leave a thing what it is."""
TELLING = {
    **{word: word for word in ("main", "own", "key", "subject", "where", "who", "whether")},
    **dict.fromkeys(("other", "another", "else"), "other"),
    "keys": "key",
}
"""Words that are filler elsewhere, but tell one thing from another."""
AFTER_THE_HEAD = re.compile(
    r" (?:of|in|on|for|to|about|from|with|at|by|between|that|during|before|after) .*"
)
RELATIVE = re.compile(r"\w (?:that|which) (.+)")
WORD_OR_MARK = re.compile(r"\w+|[^\w -]")
ADVERB = re.compile(r"\b\w{4,}ly\b")
PHRASE_END = re.compile(
    r"[,:/]|\b(?:of|in|on|for|to|about|from|with|without|at|by|as|and|or|that|which|during|before"
    r"|after|upon|over|via|into|through|the|an?|they|you|it|is|are|every|each|so)\b"
)


def head_of(phrase: str) -> str:
    """The `full price` of `full price of the ticket`."""
    return AFTER_THE_HEAD.sub("", phrase)


def things(ban: Directive) -> list[str]:
    """Its objects, less the people among them if there is anything else."""
    return [thing for thing in ban.objects if content(thing) - PEOPLE] or list(ban.objects)


def names_it(ban: Directive, demand: Directive) -> bool:
    """Whether the demand holds the whole name of a banned thing, and means that thing.

    `A feature branch` is not `the main branch`, nor `a school subject` a `school`, nor `the rider`
    `where another rider is`.
    """
    if not ban.objects or not ban.clause.text.isascii():
        return True
    relative = RELATIVE.search(ban.clause.predicate)
    if relative and set(terms(relative[1])).isdisjoint(terms(demand.clause.text)):
        return False
    is_passive = demand.clause.predicate.startswith(("be ", "is ", "are "))
    said = f"{demand.clause.subject if is_passive else ''}, {demand.clause.predicate}"
    phrases = [_exact(phrase) for phrase in PHRASE_END.split(said)]
    words = {word for phrase in phrases for word in phrase}
    harmless = {*_exact(ban.clause.text), *VAGUE}
    for thing in things(ban):
        name = [word for word in _exact(thing) if word not in VAGUE] or _exact(thing)
        if name and set(name) <= words:
            endings = (p[p.index(name[-1]) :] for p in phrases if name[-1] in p)
            if any(set(ending) <= harmless for ending in endings):
                return True
    return False


def is_narrower(ban: Directive, demand: Directive) -> bool:
    """A ban on `class components` leaves room for `components` and `functional components`."""
    if ban.describes_answer or demand.describes_answer or len(ban.objects) > 1:
        return False
    words = [min(content(word), default="") for word in WORD_OR_MARK.findall(ban.target)]
    return any(
        kind and kind not in demand.all_terms and thing in demand.terms
        for kind, thing in pairwise(words)
    )


def _exact(text: str) -> list[str]:
    """Its stems in order, with the small words that tell one thing from another."""
    return [
        stem
        for word in WORD.findall(ADVERB.sub(" ", text))
        for stem in ([TELLING[word]] if word in TELLING else sorted(content(word)))
    ]
