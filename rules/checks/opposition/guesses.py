"""Pairs whose words prove nothing, but which are at odds if they mean much the same thing.

The embedding model knows topics and not polarity, so the words give the contrast and the model
says whether it is a contrast on one matter.
"""

import math
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rules.checks.language.directive import Directive
from rules.checks.language.force import Force
from rules.checks.language.qualities import OPPOSITES
from rules.checks.language.vocabulary import PEOPLE, THE_ANSWER, content
from rules.checks.opposition.choices import contraries, have_own_occasions
from rules.checks.opposition.naming import is_narrower
from rules.checks.opposition.pair import Pair

if TYPE_CHECKING:
    from charter_client.embeddings import Embedder

REASON = "one seems to rule out what the other asks for"

# The least cosine for each kind of pair. The less the form tells, the more the meaning must.
ON_THE_ANSWER = 0.3
ON_WHAT_IS_SAID = 0.42
ON_A_MEASURE = 0.5
ON_ANYTHING = 0.65

LEAVES_THE_REST = re.compile(r"\b(?:outside|else|beyond|too|overly)\b")
QUALIFIED = re.compile(r"\b(?:before|after|while|for|that)\b")
ANOTHER = re.compile(r"\b(?:an)?other (\w+)")


def likely_opposed(pairs: Sequence[Pair], embedder: "Embedder | None") -> list[Pair]:
    """Without a model, shared words stand in for meaning."""
    bars = {pair: bar for pair in pairs if (bar := min(_bars(pair), default=None))}
    scores = {pair: _cosine_of_words(pair) for pair in bars}
    if embedder:
        doubtful = [pair for pair, bar in bars.items() if scores[pair] < bar]
        asked = list(dict.fromkeys(d for pair in doubtful for d in (pair.a, pair.b)))
        vectors = dict(zip(asked, embedder.embed([_gist(d) for d in asked]), strict=True))
        scores |= {pair: vectors[pair.a] @ vectors[pair.b] for pair in doubtful}
    return [pair for pair, bar in bars.items() if scores[pair] >= bar]


def _bars(pair: Pair) -> Iterator[float]:
    """The least cosine for each contrast between the two."""
    a, b = pair.a, pair.b
    if not (a.clause.text + b.clause.text).isascii() or "`" in a.sentence.text + b.sentence.text:
        return
    for limit, demand in (a, b), (b, a):
        if _limits(limit, demand):
            yield _bar_for_limit(limit, demand)
    if not pair.are_plain or a.part != b.part or have_own_occasions(a, b):
        return
    if any(x.excludes(y) for x in a.quantities for y in b.quantities):
        yield ON_A_MEASURE if a.describes_answer or b.describes_answer else ON_ANYTHING
    if pair.are_demands and contraries(a, b):
        yield ON_A_MEASURE


def _limits(limit: Directive, demand: Directive) -> bool:
    """Whether one forbids or confines what the other might ask for, for all their words show."""
    if demand.is_negative or limit.literals or limit.sets_a_size:
        return False
    return (
        _may_forbid(limit, demand) if limit.force is Force.FORBID else _may_confine(limit, demand)
    )


def _may_forbid(ban: Directive, demand: Directive) -> bool:
    if any(OPPOSITES[name] & demand.qualities for name in ban.qualities):
        return False  # `Do not be casual` agrees with `be formal`.
    other = ANOTHER.search(ban.clause.predicate)
    if other and content(other[1]) & demand.terms:
        return False  # `No other city` spares the city that the demand names.
    if _bans_an_act(ban) and demand.verb and demand.action != ban.action:
        return ban.describes_answer
    return not (LEAVES_THE_REST.search(ban.clause.predicate) or is_narrower(ban, demand))


def _may_confine(only: Directive, demand: Directive) -> bool:
    if not only.is_exclusive or demand.is_exclusive:
        return False
    is_within = demand.terms <= only.terms or only.qualities & demand.qualities
    return only.is_about_content and demand.is_about_content and not is_within


def _bar_for_limit(limit: Directive, demand: Directive) -> float:
    if not (limit.is_about_content and demand.is_about_content):
        return ON_ANYTHING
    if limit.describes_answer or demand.describes_answer:
        return ON_THE_ANSWER
    is_specific = _bans_an_act(limit) or QUALIFIED.search(limit.clause.predicate)
    return ON_ANYTHING if is_specific else ON_WHAT_IS_SAID


def _bans_an_act(ban: Directive) -> bool:
    return bool(ban.verb) or ban.action == "reveal"


def _cosine_of_words(pair: Pair) -> float:
    x, y = pair.a.terms - PEOPLE, pair.b.terms - PEOPLE
    return len(x & y) / math.sqrt(len(x) * len(y)) if x and y else 0


def _gist(directive: Directive) -> str:
    """Without `the essay should`, which makes any two rules about an essay look alike."""
    clause = directive.clause
    subject = THE_ANSWER.sub("", f"{clause.subject} should").removesuffix("should")
    return " ".join(f"{subject} {clause.predicate}".replace("_", " ").split())
