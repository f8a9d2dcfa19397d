"""How a higher app adds to a lower one without being imported by it.

Each app's `hooks` module is loaded at start-up and fills the slots that it has something for.
"""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Slot(Generic[T]):
    def __init__(self) -> None:
        self._items: list[tuple[int, T]] = []

    def add(self, item: T, *, order: int = 50) -> T:
        self._items.append((order, item))
        self._items.sort(key=lambda pair: pair[0])
        return item

    def register(self, *, order: int = 50) -> Callable[[T], T]:
        return lambda item: self.add(item, order=order)

    def __iter__(self) -> Iterator[T]:
        return (item for _, item in self._items)
