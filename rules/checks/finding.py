from dataclasses import dataclass

from charter_client.catalogue import Record


@dataclass(frozen=True, kw_only=True)
class Finding(Record):
    id: str
    """Derived from the texts involved, so that a waiver lapses when one of them changes."""
    check: str
    severity: str
    message: str
    rules: tuple[str, ...] = ()
    advice: str = ""
    quotes: tuple[str, ...] = ()
    """The sentences at fault, one for each of `rules`, with secrets masked."""
