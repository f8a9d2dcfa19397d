"""Caches bounded by what they hold, since one entry may be a line or ten megabytes."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

MILLION = 1_000_000
ENTRY_CHARS = 100
"""What an entry counts for however small it is."""

F = TypeVar("F", bound=Callable[..., Any])


def cache_up_to(chars: int, size: Callable[..., int]) -> Callable[[F], F]:
    """Like `functools.cache`, but it starts afresh once its entries stand for more than `chars`.

    `size` is given the result, then the arguments. A hit costs nothing extra, which it would if
    the cache tracked its least recently used entry by size.
    """

    def decorate(function: F) -> F:
        held = 0

        @cache
        @wraps(function)
        def cached(*args: Any) -> Any:
            nonlocal held
            result = function(*args)
            added = ENTRY_CHARS + size(result, *args)
            held += added
            if held > chars:
                cached.cache_clear()
                held = added
            return result

        return cast(F, cached)

    return decorate


def size_of_texts(result: object, *texts: str | bytes) -> int:
    """The size of an entry that is made from its arguments."""
    return sum(map(len, texts))
