"""The vocabulary of the `url_table.py` files, which say who may reach each URL."""

from dataclasses import dataclass, field

MEMBERS = frozenset({"viewer", "author", "reviewer", "admin"})
AUTHORS = MEMBERS - {"viewer"}
REVIEWERS = AUTHORS - {"author"}
ADMINS = frozenset({"admin"})
PIPELINE = frozenset({"pipeline"})
AGENT = frozenset({"agent"})
TOKENS = MEMBERS | PIPELINE | AGENT
ANYONE = TOKENS | {"anonymous"}


@dataclass(frozen=True)
class Access:
    """One request to a named URL, and the roles that it must not turn away."""

    name: str
    allowed: frozenset
    method: str = "get"
    kwargs: dict = field(default_factory=dict)
    data: dict | None = None
    owned: bool = True
    """Whether `kwargs` name one tenant's object, which must be missing for every other."""
