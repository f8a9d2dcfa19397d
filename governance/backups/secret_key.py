"""The secret key goes with the data: subjects, deleted lines and the ledger are hashed with it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.cache import cache
from django.utils.crypto import salted_hmac

from charter_client.files import write_atomically
from governance.backups.archive import SECRET_KEY, Reader
from governance.errors import ConflictError
from governance.settings import environment as env

logger = logging.getLogger(__name__)


def key_check() -> str:
    """Tells keys apart without giving one away."""
    return salted_hmac("backup", "key check", algorithm="sha256").hexdigest()


def warn_of_another_key() -> None:
    """Nodes that generate a key each would otherwise start in silence, and then disagree."""
    if cache.get_or_set("key-check", key_check, timeout=None) != key_check():
        logger.warning(
            "This is not the secret key that the database was set up with. Under another key, "
            "second factors and webhooks cannot be read, and deleted memory can be written back. "
            "Give every node the installation's key, in CHARTER_SECRET_KEY."
        )


def generated_key() -> str | None:
    """None for a key that the operator set, and so keeps somewhere safer than a backup."""
    return None if env.text("CHARTER_SECRET_KEY") else settings.SECRET_KEY


def key_for(backup: Reader) -> str:
    if backup.manifest.key_check == key_check():
        return settings.SECRET_KEY
    if not backup.secret_key:
        raise ConflictError("Set CHARTER_SECRET_KEY to the key that this backup was made with.")
    if not generated_key():
        raise ConflictError(
            "CHARTER_SECRET_KEY is not the key that this backup was made with. Set it to the "
            f"backup's, which `unzip -p FILE {SECRET_KEY}` prints."
        )
    return backup.secret_key


@contextmanager
def adopting(key: str) -> Iterator[None]:
    """Make it the installation's key, and go back to the former one if the block fails."""
    former = settings.SECRET_KEY
    _use(key)
    try:
        yield
    except BaseException:
        _use(former)
        raise


def _use(key: str) -> None:
    if key != settings.SECRET_KEY:
        write_atomically(settings.DATA_DIR / SECRET_KEY, key.encode(), mode=0o600)
        settings.SECRET_KEY = key
