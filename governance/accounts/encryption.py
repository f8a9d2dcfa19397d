"""Encrypting the secrets that Charter must read back, so that the database alone yields none."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from governance.errors import ConflictError


class WrongKeyError(ConflictError):
    def __init__(self) -> None:
        super().__init__(
            "This was encrypted with another secret key. Whoever runs Charter can set "
            "CHARTER_SECRET_KEY back to the former one."
        )


def encrypt(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def decrypt(encrypted: str) -> str:
    try:
        return _cipher().decrypt(encrypted).decode()
    except InvalidToken:
        raise WrongKeyError from None


def _cipher() -> Fernet:
    key = salted_hmac("encryption", "stored secrets", algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))
