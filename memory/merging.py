"""Bringing a write that was made from an old version up to date."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from merge3 import Merge3

from memory import lines


@dataclass(frozen=True)
class Clash:
    """Two writers changed the same lines, differently."""

    current: list[str]
    proposed: list[str]


def merge(versions: Iterable[str], incoming: str) -> tuple[str, list[Clash]]:
    """Merge `incoming` into the last of `versions`; it was written from the first.

    The versions between tell a replay from news: a line that came and went does not come back,
    and one that went and came back does not go again. Where writers clash, the current text stays.
    """
    bodies = iter(versions)
    base = current = next(bodies)
    ever = _keys(base)
    always = set(ever)
    for current in bodies:
        keys = _keys(current)
        ever |= keys
        always &= keys
    known = _keys(base)
    elsewhere, gone = ever - known, ever - _keys(current)
    news = [line for line in _split(incoming) if lines.key(line) not in elsewhere]

    merged: list[str] = []
    clashes: list[Clash] = []
    for kind, *sides in Merge3(_split(base), _split(current), news).merge_groups():
        if kind != "conflict":
            merged += sides[0]
            continue
        kept, clash = _reconcile(*sides)
        merged += kept
        clashes += [clash] if clash else []

    returned = [line for key, line in lines.facts(current).items() if key not in always]
    present = _keys("\n".join(merged))
    merged += [line for line in returned if lines.key(line) not in present]
    body = "\n".join(line for line in merged if lines.key(line) not in gone)
    return body + "\n" * current.endswith("\n"), clashes


def merge_aliases(base: list[str], current: list[str], incoming: list[str]) -> list[str]:
    kept = [alias for alias in current if alias in incoming or alias not in base]
    return kept + [alias for alias in incoming if alias not in base and alias not in kept]


def _reconcile(
    base: Sequence[str], current: Sequence[str], incoming: Sequence[str]
) -> tuple[list[str], Clash | None]:
    """Settle changes that only touch: memory's lines stand alone, unlike a program's."""
    was, now = set(base), set(current)
    removed = was.difference(incoming)
    added = [line for line in incoming if line not in was and line not in now]
    proposed = _facts(added)
    if proposed and _facts(removed - now):
        return list(current), Clash(_facts(line for line in current if line not in was), proposed)
    place = next((n for n, line in enumerate(current) if line in removed), len(current))
    return [
        line for line in [*current[:place], *added, *current[place:]] if line not in removed
    ], None


def _split(body: str) -> list[str]:
    return body.removesuffix("\n").split("\n") if body else []


def _keys(body: str) -> set[str]:
    return set(lines.facts(body))


def _facts(found: Iterable[str]) -> list[str]:
    return list(lines.facts("\n".join(found)).values())
