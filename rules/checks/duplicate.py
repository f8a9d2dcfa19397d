"""The same thing said twice, word for word or nearly."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from charter_client.catalogue import Rule
from rules.checks.finding import Finding
from rules.checks.language.directives import directives
from rules.checks.language.index import Index
from rules.checks.language.remembering import remembered
from rules.checks.language.sentences import sentences
from rules.checks.language.vocabulary import WORD, likeness, stem_set
from rules.checks.loading import Together
from rules.checks.opposition.pair import Pair
from rules.checks.opposition.verdict import opposition
from rules.checks.reporting import WARNING, report
from rules.checks.scope import Scope

FEWEST_TERMS = 5
"""A shorter sentence, such as `See below`, counts only where it is the whole rule."""
SAME_WORDS = 0.75
SOME_WORDS = 0.2
SAME_MEANING = 0.78
MOST_NEIGHBOURS = 3
NEGATIVE = re.compile(
    r"(?i)\b(?:not|no|never|avoid|cannot|refrain|without)\b|n['’]t\b|不|禁止|ない"
)
PERMISSION = re.compile(r"\b(?:can|may) (?!not|never|only)")
NAMES = re.compile(r"\d+|`[^`]+`|\"[^\"]+\"|(?<=[a-z] )[A-Z][a-z]+")
CAPTION_OR_LEAD_IN = re.compile(r"^\W{0,3}Example\b|[:：]\**$")
IDLE = stem_set("always never not no don must shall ever avoid please ensure sure")
ADVICE = "If they mean the same, keep one and retire the other, so that they cannot drift apart."


class Statement(NamedTuple):
    text: str
    words: str
    terms: frozenset[str]
    particulars: tuple[str, frozenset[str]]
    """What two statements must share exactly: polarity, and figures and names."""


def check(scope: Scope) -> Iterator[Finding]:
    focus = {s.words: s for rule in scope.rules for s in _statements(rule.body)}
    if not focus:
        return
    holders: defaultdict[str, dict[str, Rule]] = defaultdict(dict)
    statements: dict[str, Statement] = {}
    for rule in sorted(scope.catalogue.rules, key=lambda rule: (rule.body, rule.key)):
        for statement in _statements(rule.body):
            holders[statement.words][rule.key] = rule
            statements.setdefault(statement.words, statement)
    together = Together(scope)
    for words in sorted(focus):
        first, *others = holders[words].values()
        if repeats := [rule for rule in others if together.anew(first, rule)]:
            rules = [first, *repeats]
            quotes = [statements[words].text] * len(rules)
            yield _finding(f"{len(rules)} rules say this word for word.", rules, quotes)
    for a, b in _paraphrases(scope, [statements[words] for words in focus], statements.values()):
        x, y = (next(iter(holders[s.words].values())) for s in (a, b))
        if x.body != y.body and together.anew(x, y) and not _opposed(x, a, y, b):
            yield _finding("These two rules say nearly the same.", [x, y], [a.text, b.text])


@remembered
def _statements(body: str) -> tuple[Statement, ...]:
    found = []
    for sentence in (prose := sentences(body)):
        text = sentence.text
        if CAPTION_OR_LEAD_IN.search(text):
            continue
        terms = stem_set(text) - IDLE
        is_whole_rule = len(prose) == 1 and len(text) > len(body) / 2
        if len(terms) >= (1 if is_whole_rule else FEWEST_TERMS):
            particulars = _polarity(text), frozenset(NAMES.findall(text))
            found.append(Statement(text, " ".join(WORD.findall(text.lower())), terms, particulars))
    return tuple(found)


def _polarity(text: str) -> str:
    """`You can add but not remove bags` is mixed, and so is not `do not add bags`."""
    if not NEGATIVE.search(text):
        return "positive"
    return "mixed" if PERMISSION.search(text) else "negative"


def _paraphrases(
    scope: Scope, focus: list[Statement], statements: Iterable[Statement]
) -> Iterator[tuple[Statement, Statement]]:
    def keys(statement: Statement) -> Iterator[tuple[str, int]]:
        return ((term, hash(statement.particulars)) for term in statement.terms)

    index = Index(statements, keys)
    unsure = set()
    for statement in focus:
        for other, _ in Counter(index.candidates(keys(statement))).most_common(MOST_NEIGHBOURS + 1):
            pair = (statement, other) if statement.words < other.words else (other, statement)
            shared = likeness(statement.terms, other.terms) if other is not statement else 0
            if shared >= SAME_WORDS:
                yield pair
            elif shared >= SOME_WORDS:
                unsure.add(pair)
    if scope.embedder and unsure:
        texts = sorted({statement.text for pair in unsure for statement in pair})
        vectors = dict(zip(texts, scope.embedder.embed(texts), strict=True))
        for a, b in sorted(unsure, key=lambda pair: (pair[0].words, pair[1].words)):
            if (a.text + b.text).isascii() and vectors[a.text] @ vectors[b.text] >= SAME_MEANING:
                yield a, b


def _opposed(x: Rule, a: Statement, y: Rule, b: Statement) -> bool:
    """Alike in words, but under different conditions or at odds."""
    return any(
        (bool(p.condition and q.condition) and likeness(p.condition, q.condition) < 0.5)
        or bool(opposition(Pair(p, q, near=True, sure=True)))
        for p in directives(x)
        if p.sentence.text == a.text
        for q in directives(y)
        if q.sentence.text == b.text
    )


def _finding(message: str, rules: list[Rule], quotes: list[str]) -> Finding:
    return report(
        "duplicate",
        WARNING,
        message,
        advice=ADVICE,
        about={rule.body for rule in rules},
        rules=[rule.key for rule in rules],
        quotes=quotes,
    )
