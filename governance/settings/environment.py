"""Reading environment variables. An empty one counts as unset.

django-environ's own readers would take a secret that starts with `$` for another variable's name.
"""

import os
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True)
FLAGS |= dict.fromkeys(("false", "no", "off", "0"), False)

T = TypeVar("T")


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def required(name: str) -> str:
    if not text(name):
        raise ImproperlyConfigured(f"{name} must be set.")
    return text(name)


def parsed(name: str, default: str, parse: Callable[[str], T], *, must_be: str) -> T:
    """The refusal does not quote the value, which may hold a password."""
    try:
        return parse(text(name, default))
    except (ImproperlyConfigured, LookupError, OSError, ValueError):
        raise ImproperlyConfigured(f"{name} must be {must_be}.") from None


def choice(name: str, *choices: str) -> str:
    """The first is the default."""
    value = text(name, choices[0]).lower()
    if value not in choices:
        raise ImproperlyConfigured(f"{name} must be {' or '.join(choices)}.")
    return value


def flag(name: str) -> bool:
    return parsed(name, "false", lambda value: FLAGS[value.lower()], must_be="true or false")


def count(name: str) -> int:
    if not text(name, "0").isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number.")
    return int(text(name, "0"))


def url(name: str, *schemes: str, like: str) -> str:
    """Empty if it is unset."""

    def check(value: str) -> str:
        parts = urlsplit(value)
        # Asking for the port is what checks it.
        if value and not (parts.scheme in schemes and parts.hostname and parts.port != 0):
            raise ValueError
        return value

    return parsed(name, "", check, must_be=f"like {like}")
