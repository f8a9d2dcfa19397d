"""Pairs whose words prove nothing, but which are at odds if they mean much the same thing.

The embedding model knows topics and not polarity, so the words give the contrast and the model
says whether it is a contrast on one matter.
"""

import math
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rules.checks.language.clauses import Force
from rules.checks.language.directives import Directive
from rules.checks.language.opposition import OCCASION, contraries, is_guessable
from rules.checks.language.polarity import PEOPLE
from rules.checks.language.qualities import OPPOSITES
from rules.checks.language.vocabulary import THE_ANSWER, content

if TYPE_CHECKING:
    from charter_client.embeddings import Embedder

# The least cosine for each kind of pair. The less the form tells, the more the meaning must.
ON_THE_ANSWER = 0.3
ON_WHAT_IS_SAID = 0.42
ON_A_MEASURE = 0.5
ON_ANYTHING = 0.65

LEAVES_THE_REST = re.compile(r"\b(?:outside|else|beyond|too|overly)\b")
STRINGS = re.compile(r"\b(?:before|after|while|for|that)\b")
ANOTHER = re.compile(r"\b(?:an)?other (\w+)")


def likely_opposed(
    pairs: Sequence[tuple[Directive, Directive]], embedder: "Embedder | None"
) -> list[bool]:
    bars = [min(_bars(a, b), default=None) for a, b in pairs]
    if embedder is None:
        return [bool(bar and _overlap(*pair) >= bar) for pair, bar in zip(pairs, bars, strict=True)]
    texts = sorted({_gist(d) for pair, bar in zip(pairs, bars, strict=True) if bar for d in pair})
    vectors = dict(zip(texts, embedder.embed(texts), strict=True))
    return [
        bar is not None and max(vectors[_gist(a)] @ vectors[_gist(b)], _overlap(a, b)) >= bar
        for (a, b), bar in zip(pairs, bars, strict=True)
    ]


def _bars(a: Directive, b: Directive) -> Iterator[float]:
    """The least cosine for each contrast between the two."""
    if not (a.clause.text + b.clause.text).isascii() or "`" in a.sentence + b.sentence:
        return
    for limit, demand in (a, b), (b, a):
        if _limits(limit, demand):
            yield _bar_for_limit(limit, demand)
    if not (a.is_plain and b.is_plain) or a.part != b.part:
        return
    if OCCASION.search(a.clause.text) and OCCASION.search(b.clause.text):
        return
    if any(x.excludes(y) for x in a.quantities for y in b.quantities):
        yield ON_A_MEASURE if a.describes_answer or b.describes_answer else ON_ANYTHING
    if a.force is b.force is Force.REQUIRE and contraries(a, b):
        yield ON_A_MEASURE


def _limits(limit: Directive, demand: Directive) -> bool:
    """Whether one forbids or confines what the other might ask for, for all their words show."""
    if demand.is_negative or limit.literals or any(q.is_size for q in limit.quantities):
        return False
    if limit.force is Force.FORBID:
        agrees = any(OPPOSITES.get(name, set()) & demand.qualities for name in limit.qualities)
        other = ANOTHER.search(limit.clause.predicate)
        spares = other and content(other[1]) & demand.terms
        is_act = limit.verb or limit.action == "reveal"
        if is_act and demand.verb and demand.action != limit.action:
            return limit.describes_answer and not (agrees or spares)
        return not (agrees or spares or LEAVES_THE_REST.search(limit.clause.predicate))
    is_within = demand.terms <= limit.terms or limit.qualities & demand.qualities
    are_plain = is_guessable(limit) and is_guessable(demand)
    return limit.is_exclusive and are_plain and not (demand.is_exclusive or is_within)


def _bar_for_limit(limit: Directive, demand: Directive) -> float:
    if not (is_guessable(limit) and is_guessable(demand)):
        return ON_ANYTHING
    if limit.describes_answer or demand.describes_answer:
        return ON_THE_ANSWER
    is_about_acts = limit.verb or limit.action == "reveal" or STRINGS.search(limit.clause.predicate)
    return ON_ANYTHING if is_about_acts else ON_WHAT_IS_SAID


def _overlap(a: Directive, b: Directive) -> float:
    """The cosine of their words."""
    x, y = a.terms - PEOPLE, b.terms - PEOPLE
    return len(x & y) / math.sqrt(len(x) * len(y)) if x and y else 0


def _gist(directive: Directive) -> str:
    """Without `the essay should`, which makes any two rules about an essay look alike."""
    clause = directive.clause
    subject = THE_ANSWER.sub("", f"{clause.subject} should").removesuffix("should")
    return " ".join(f"{subject} {clause.predicate}".replace("_", " ").split())
