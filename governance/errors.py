"""Refusals. The API turns one into a problem reply, and a page into a message."""

from typing import Any


class CharterError(Exception):
    status = 400

    def __init__(self, message: str, **extra: Any) -> None:
        super().__init__(message)
        self.message = message
        self.extra = extra


class InvalidError(CharterError):
    def __init__(self, message: str, *, field: str = "") -> None:
        super().__init__(message, errors={field: [message]} if field else {})
        self.field = field


class ForbiddenError(CharterError):
    status = 403


class NotFoundError(CharterError):
    status = 404


class ConflictError(CharterError):
    status = 409


class TooLargeError(CharterError):
    status = 413
