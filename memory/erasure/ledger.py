"""The record of erasures, kept outside the database so that a restore cannot undo them."""

import logging
import secrets
from dataclasses import asdict, dataclass, field

from governance.backups import records
from governance.errors import CharterError

FOLDER = "erasures"

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One erasure, in keyed hashes and random ids alone."""

    tenant: int
    subject: str
    at: str
    everything: bool = False
    files: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    """If there are any, only these go: from `files`, or else from every file."""


class LedgerError(CharterError):
    status = 503


def append(entry: Entry) -> None:
    try:
        records.save(f"{FOLDER}/{entry.at[:10]}-{secrets.token_hex(8)}.json", asdict(entry))
    except Exception as error:  # A store passes on its own library's errors, with no common base.
        logger.exception("The ledger of erasures cannot be written")
        raise LedgerError(
            "Nothing was erased, because the record of erasures cannot be written just now. "
            "Try again shortly."
        ) from error


def entries() -> list[Entry]:
    """Oldest first."""
    return sorted(records.read(FOLDER, Entry), key=lambda entry: entry.at)
