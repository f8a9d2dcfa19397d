"""Errors as RFC 9457 problems."""

from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from django.http import HttpResponse, JsonResponse
from rest_framework import exceptions

from governance.errors import CharterError

API_PATHS = ("/api/v1/", "/api/public/", "/mcp", "/healthz", "/readyz")


def problem(status: int, detail: str, **extra: Any) -> HttpResponse:
    title = HTTPStatus(status).phrase
    body = {"type": "about:blank", "title": title, "status": status, "detail": detail, **extra}
    return JsonResponse(body, status=status, content_type="application/problem+json")


def field_errors(detail: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Flatten DRF's nested errors into pairs such as `("edits.0.rule.key", message)`."""
    if isinstance(detail, str):
        yield path, str(detail)
        return
    for name, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        unnamed = name == "non_field_errors" or (isinstance(name, int) and isinstance(inner, str))
        yield from field_errors(inner, path if unnamed else f"{path}.{name}".lstrip("."))


def describe(error: exceptions.ValidationError) -> CharterError:
    errors: dict[str, list[str]] = {}
    for path, message in field_errors(error.detail):
        errors.setdefault(path, []).append(message)
    lines = [f"{path}: {found[0]}".removeprefix(": ") for path, found in errors.items()]
    return CharterError(" ".join(lines[:5]), errors=errors)


def handle_exception(error: Exception, context: object) -> HttpResponse | None:
    if isinstance(error, exceptions.ValidationError):
        error = describe(error)
    if isinstance(error, CharterError):
        return problem(error.status, error.message, **error.extra)
    if not isinstance(error, exceptions.APIException):
        return None
    response = problem(error.status_code, str(error.detail))
    if challenge := getattr(error, "auth_header", None):
        response["WWW-Authenticate"] = challenge
    if wait := getattr(error, "wait", None):
        response["Retry-After"] = str(wait)
    return response
