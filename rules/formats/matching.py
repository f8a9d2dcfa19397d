"""Which rules of a later version are the rules of an earlier one."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise

from charter_client.catalogue import Rule

LEAST_SIMILARITY = 0.5
COMMON = 30
"""A term in more rules than this suggests no candidates, which keeps the work linear."""
CANDIDATES = 5
TERM = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W\u0e00-\u0e7f\u3040-\u9fff]+")
"""A word, or one character of a script that is written without spaces."""
FRAME = re.compile(r"^[ \t]*+(?:#{1,6} .*|</?[\w-]+>)$", re.MULTILINE)
"""A heading or section tag, which passes to a neighbour when a rule is added at either end."""


def find_survivors(old: Sequence[Rule], new: Sequence[Rule]) -> dict[str, Rule]:
    """The old rule for each new key that has one. No old rule is used twice."""
    survivors: dict[str, Rule] = {}
    for matcher in (_equal_in_context, _equal, _similar):
        survivors |= matcher(old, new)
        used = {rule.key for rule in survivors.values()}
        old = [rule for rule in old if rule.key not in used]
        new = [rule for rule in new if rule.key not in survivors]
    return survivors


def _equal_in_context(old: Sequence[Rule], new: Sequence[Rule]) -> dict[str, Rule]:
    """Where a text gained or lost copies, the text before each copy tells them apart."""
    old_copies, new_copies = (Counter(rule.body for rule in rules) for rules in (old, new))

    def marked(rules: Sequence[Rule]) -> Iterator[tuple[Hashable, Rule]]:
        before = ""
        for rule in rules:
            as_many = old_copies[rule.body] == new_copies[rule.body]
            yield (rule.body, "" if as_many else before), rule
            before = rule.body

    return _paired(marked(old), marked(new))


def _equal(old: Sequence[Rule], new: Sequence[Rule]) -> dict[str, Rule]:
    return _paired(((rule.body, rule) for rule in old), ((rule.body, rule) for rule in new))


def _paired(
    old: Iterable[tuple[Hashable, Rule]], new: Iterable[tuple[Hashable, Rule]]
) -> dict[str, Rule]:
    waiting: dict[Hashable, deque[Rule]] = defaultdict(deque)
    for mark, rule in old:
        waiting[mark].append(rule)
    return {rule.key: waiting[mark].popleft() for mark, rule in new if waiting[mark]}


def _similar(old: Sequence[Rule], new: Sequence[Rule]) -> dict[str, Rule]:
    old_terms = [_terms(rule) for rule in old]
    holders: dict[str, list[int]] = defaultdict(list)
    for index, terms in enumerate(old_terms):
        for term in terms:
            holders[term].append(index)
    pairs = []
    for rule in new:
        terms = _terms(rule)
        rare = (holders[term] for term in sorted(terms) if 0 < len(holders.get(term, ())) <= COMMON)
        votes = Counter(index for indexes in rare for index in indexes)
        for index, _ in votes.most_common(CANDIDATES):
            shared = len(terms & old_terms[index])
            similarity = 2 * shared / (len(terms) + len(old_terms[index]))
            if similarity >= LEAST_SIMILARITY:
                pairs.append((-similarity, index, rule.key))
    survivors: dict[str, Rule] = {}
    used = set()
    for _, index, key in sorted(pairs):
        if key not in survivors and index not in used:
            survivors[key] = old[index]
            used.add(index)
    return survivors


def _terms(rule: Rule) -> set[str]:
    text = rule.body.casefold()
    words = TERM.findall(FRAME.sub("", text)) or TERM.findall(text)
    return {*words, *map(" ".join, pairwise(words))}
