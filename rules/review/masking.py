from typing import Any

from rules.checks.secret import mask


def masked(value: Any) -> Any:
    """A JSON value with any secret in its texts hidden, for reporting an unmerged edit."""
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, list | tuple):
        return [masked(item) for item in value]
    if isinstance(value, dict):
        return {name: masked(item) for name, item in value.items()}
    return value
