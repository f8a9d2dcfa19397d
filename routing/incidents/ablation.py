"""Finding the rules that cause a failure, by asking again with some of them left out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

Fails = Callable[[frozenset[str], int], bool]
"""Whether the answer fails with only these rules. Each number stands for another sample."""
Shows = Callable[[frozenset[str]], bool]

SAMPLES = 3
BATCH = 12
MOST_CULPRITS = 5


class Outcome(StrEnum):
    FOUND = "found"
    ONE_OF_SEVERAL = "one-of-several"
    NOT_REPRODUCED = "not-reproduced"
    NO_RULE = "no-rule"
    UNSTEADY = "unsteady"


@dataclass(frozen=True)
class Attribution:
    outcome: Outcome
    culprits: tuple[str, ...] = ()


def attribute(keys: Sequence[str], fails: Fails) -> Attribution:
    """A set of rules that causes the failure, and from which none can be spared."""
    fails = cache(fails)
    failures = sum(fails(frozenset(keys), sample) for sample in range(SAMPLES))
    if not failures:
        return Attribution(Outcome.NOT_REPRODUCED)

    def answers(kept: frozenset[str], batch: int) -> Iterator[bool]:
        """A search picks culprits for their answers, so only another batch can confirm them."""
        return (fails(kept, batch * BATCH + sample) for sample in range(BATCH))

    def usually(batch: int) -> Shows:
        return lambda kept: _usually(answers(kept, batch))

    if failures == SAMPLES:
        found = _search(keys, lambda kept: fails(kept, 0), usually(1))
        if found.outcome != Outcome.UNSTEADY:
            return found
    found = _search(keys, usually(0), usually(2))
    if found.outcome == Outcome.NO_RULE:
        return found
    # Among so many varying answers some rule always looks guilty. Removing it must clearly help.
    whole, rest = frozenset(keys), frozenset(keys).difference(found.culprits)
    clear = found.culprits and sum(answers(whole, 3)) - sum(answers(rest, 3)) >= BATCH / 2
    return found if clear else Attribution(Outcome.UNSTEADY)


def _usually(failures: Iterable[bool]) -> bool:
    """Sample until the evidence is clear: two failures running, or four passes.

    The weights are about those of a sequential test of failing 70% of the time against 10%.
    """
    evidence = 0
    for failed in failures:
        evidence += 2 if failed else -1
        if abs(evidence) >= 4:
            break
    return evidence > 0


def _search(keys: Sequence[str], shows: Shows, confirmed: Shows) -> Attribution:
    sound = next((kept for kept in _starting_points(keys) if not shows(kept)), None)
    if sound is None:
        return Attribution(Outcome.NO_RULE)
    culprits = _narrow([key for key in keys if key not in sound], lambda more: shows(sound | more))
    if (
        not culprits
        or not confirmed(sound | culprits)
        or any(confirmed(sound | (culprits - {key})) for key in sorted(culprits))
    ):
        return Attribution(Outcome.UNSTEADY)
    cured = not confirmed(frozenset(keys) - culprits)
    outcome = Outcome.FOUND if cured else Outcome.ONE_OF_SEVERAL
    return Attribution(outcome, tuple(key for key in keys if key in culprits))


def _starting_points(keys: Sequence[str]) -> Iterator[frozenset[str]]:
    """Sets of rules with which the answer may pass.

    A good answer may need one rule that the culprit overrides. Any two positions differ in some
    bit, so one of these halves holds the first without the second.
    """
    yield frozenset()
    for bit in reversed(range((len(keys) - 1).bit_length())):
        for side in (0, 1):
            yield frozenset(key for index, key in enumerate(keys) if index >> bit & 1 == side)


def _narrow(suspects: list[str], shows: Shows) -> frozenset[str]:
    """The last rule of the shortest failing prefix is needed; any others come before it."""
    culprits: frozenset[str] = frozenset()
    while suspects and len(culprits) < MOST_CULPRITS:
        passing, failing = 0, len(suspects)
        while failing - passing > 1:
            middle = (passing + failing) // 2
            if shows(culprits.union(suspects[:middle])):
                failing = middle
            else:
                passing = middle
        culprits |= {suspects[passing]}
        if shows(culprits):
            return culprits
        suspects = suspects[:passing]
    return frozenset()
