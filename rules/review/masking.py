"""Hiding or removing a secret wherever it stands in a JSON value."""

from collections.abc import Callable
from typing import Any

from governance.scanning.secrets import mask

NAMES = {
    *("key", "kind", "op", "state", "priority", "layer", "phase", "verification", "scenario"),
    *("check", "continues", "expires_on", "owner", "review_on"),
}
"""Fields whose text identifies or classifies. Rewriting one would break what refers to it."""
FREE_FORM = ("schema", "replies")
"""Fields that are their author's text throughout. A property may well be called `key`."""


def masked(value: Any) -> Any:
    """For reporting an edit that may hold a secret."""
    return rewritten(value, mask)


def rewritten(value: Any, rewrite: Callable[[str], str], *, free_form: bool = False) -> Any:
    if isinstance(value, str):
        return rewrite(value)
    if isinstance(value, list | tuple):
        return [rewritten(item, rewrite, free_form=free_form) for item in value]
    if not isinstance(value, dict):
        return value
    if free_form:
        return {rewrite(k): rewritten(v, rewrite, free_form=True) for k, v in value.items()}
    return {
        k: v
        if k in NAMES and isinstance(v, str)
        else rewritten(v, rewrite, free_form=k in FREE_FORM)
        for k, v in value.items()
    }
