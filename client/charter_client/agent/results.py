"""A tool's result as the model should see it: within a limit, honest about cuts, and as data."""

import json
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from charter_client.untrusted import quote

MAX_CHARS = 32_000
MIN_CHARS = 300
"""Room for the note that announces a cut."""
MAX_CUTS = 20
NOTE = "Cut for display only. The tool returned more: infer no total, trend or absence from this."

Path = tuple[str | int, ...]


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def wrap_result(tool: str, result: object, limit: int = MAX_CHARS) -> str:
    """The result, truncated to `limit`, between delimiters that mark it as untrusted data."""
    return quote(f"tool:{tool}", truncate(result, limit))


def truncate(result: object, limit: int = MAX_CHARS) -> str:
    """JSON of at most `limit` characters.

    A longer result becomes `{"note", "cuts", "result"}`. Its largest lists lose whole items from
    the end; only when no list is to blame does a text or an object lose its end.
    """
    if limit < MIN_CHARS:
        raise ValueError(f"The limit must be at least {MIN_CHARS} characters.")
    # JSON has no NaN or Infinity, which a table with gaps often holds.
    text = compact(json.loads(compact(result), parse_constant=lambda _: None))
    if len(text) <= limit:
        return text
    cuts: dict[str, str] = {}
    shown = {"note": NOTE, "cuts": cuts, "result": json.loads(text)}
    for _ in range(MAX_CUTS):
        parts = list(_cuttable(shown["result"], ("result",)))
        if not parts:
            break
        path, _ = max(parts, key=lambda part: part[1])
        _cut(shown, cuts, path, limit)
        if len(compact(shown)) <= limit:
            return compact(shown)
    # Size is spread over too many parts, so the top level loses whole members.
    shown = {"note": NOTE, "cuts": (cuts := {}), "result": json.loads(text)}
    if not isinstance(shown["result"], str | list | dict):
        shown["result"] = text
    _cut(shown, cuts, ("result",), limit)
    return compact(shown)


def _cuttable(value: Any, path: Path) -> Iterator[tuple[Path, int]]:
    """Each list and text, with its size. A list is entered only if it has a single item."""
    if isinstance(value, dict):
        for name, member in value.items():
            yield from _cuttable(member, (*path, name))
    elif isinstance(value, list) and len(value) == 1:
        yield from _cuttable(value[0], (*path, 0))
    elif isinstance(value, list | str) and value:
        yield path, len(compact(value))


def _cut(shown: dict[str, Any], cuts: dict[str, str], path: Path, limit: int) -> None:
    """Keep as much of the part at `path` as lets the whole fit, which may be none of it."""
    parent: Any = shown
    for step in path[:-1]:
        parent = parent[step]
    whole = parent[path[-1]]
    members = list(whole.items()) if isinstance(whole, dict) else whole
    unit = "characters" if isinstance(whole, str) else "items"

    def keep(count: int) -> int:
        parent[path[-1]] = type(whole)(members[:count])
        cuts[".".join(map(str, path))] = f"showing {count} of {len(whole)} {unit}"
        return len(compact(shown))

    fitting = bisect_right(range(min(len(whole), limit)), limit, key=keep)
    keep(max(fitting - 1, 0))
