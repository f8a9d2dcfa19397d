"""Log lines that carry a request's id and its route's pattern, and nothing that a caller sent.

A path can hold a subject's id, a memory path or a one-time link, and an exception's message can
quote any value, so neither is written.
"""

import json
import logging
import traceback
from collections.abc import Iterator
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from django.core.exceptions import DisallowedHost, ImproperlyConfigured
from django.db import OperationalError

QUOTE_NO_DATA = (OperationalError, DisallowedHost, ImproperlyConfigured, ImportError)

current_request: ContextVar[Any] = ContextVar("request", default=None)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_fields(record))


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = _fields(record)
        words = [fields.pop(name) for name in ("time", "level", "logger", "message")]
        error = fields.pop("error", "")
        words += (f"{name}={value}" for name, value in fields.items())
        return f"{' '.join(words)}\n{error}".rstrip()


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    quotes_path = record.name.startswith(("django.request", "django.security"))
    fields = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname,
        "logger": record.name,
        "message": "Request failed" if quotes_path else record.getMessage(),
    }
    request: Any = getattr(record, "request", None) or current_request.get()
    details: dict[str, Any] = {}
    if hasattr(request, "resolver_match"):
        details["request_id"] = getattr(request, "id", None)
        details["method"] = request.method
        details["route"] = request.resolver_match and f"/{request.resolver_match.route}"
    details["status"] = getattr(record, "status_code", None)
    details["ms"] = getattr(record, "ms", None)
    if record.exc_info and record.exc_info[1]:
        details["error"] = "".join(_trace(record.exc_info[1])).rstrip()
    return fields | {name: value for name, value in details.items() if value is not None}


def _trace(error: BaseException) -> Iterator[str]:
    name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    if isinstance(error, QUOTE_NO_DATA):
        # The cause lies outside the code, and an outage would repeat the frames on every request.
        yield f"{name}: {error}\n"
        return
    if error.__cause__ and error.__cause__ is not error:
        yield from _trace(error.__cause__)
    yield "Traceback (most recent call last):\n"
    yield from traceback.format_tb(error.__traceback__)
    reason = error.strerror if isinstance(error, OSError) else None
    yield f"{name}: {reason}\n" if reason else f"{name}\n"
