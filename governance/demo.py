"""The example tenant of `charter serve --demo`. Each app adds its part from its `hooks`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from governance.roles import Actor
from governance.slots import Slot


@dataclass(frozen=True)
class Demo:
    admin: Actor
    reviewer: Actor
    author: Actor
    agent: Actor
    agent_token: str
    url: str


builders: Slot[Callable[[Demo], None]] = Slot()
"""Run once, when the tenant is made."""

hints: Slot[Callable[[Demo], Iterable[str]]] = Slot()
"""Lines printed at every start: things to try."""
