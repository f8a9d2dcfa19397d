"""Positions for rules in a new order, moving as few of them as possible."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise


def settle(wanted: Sequence[float | None]) -> list[float]:
    """Rising positions that keep as many of `wanted` as can be kept. None has no preference."""
    kept = _longest_rise([(at, index) for index, at in enumerate(wanted) if at is not None])
    if kept:
        (first, first_index), (last, last_index) = kept[0], kept[-1]
        before = (first - first_index - 1, -1)
        after = (last + len(wanted) - last_index, len(wanted))
        positions = [
            low + (high - low) * step / (end - start)
            for (low, start), (high, end) in pairwise([before, *kept, after])
            for step in range(end - start)
        ][1:]
        # Some fifty insertions at one spot use up a float's precision.
        if all(low < high for low, high in pairwise(positions)):
            return positions
    return list(range(1, len(wanted) + 1))


def _longest_rise(points: list[tuple[float, int]]) -> list[tuple[float, int]]:
    lowest_ends: list[float] = []
    lengths = []
    for position, _ in points:
        length = bisect_left(lowest_ends, position)
        lowest_ends[length : length + 1] = [position]
        lengths.append(length)
    rise: list[tuple[float, int]] = []
    for point, length in zip(reversed(points), reversed(lengths), strict=True):
        if length == len(lowest_ends) - len(rise) - 1:
            rise.append(point)
    return rise[::-1]
