"""Answering while the database is away or the disk is full, and recovering afterwards."""

import errno
import sqlite3
import sys
from collections.abc import Callable

from django.db import InterfaceError, OperationalError, connection
from django.http import HttpRequest, HttpResponse

from governance.web.errors import error_view

RETRY_SECONDS = 5
SQLITE_OUTAGES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
}
POSTGRESQL_LIMIT_EXCEEDED = "54"

Handler = Callable[[HttpRequest], HttpResponse]


def reconnect(get_response: Handler) -> Handler:
    """Replace a kept connection that has died, without the caller noticing.

    `CONN_HEALTH_CHECKS` would add a round trip to every bundle read. A read can be tried again,
    so only a write tests its connection first.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.method not in ("GET", "HEAD"):
            _drop_dead_connection()
            return get_response(request)
        response = get_response(request)
        if response.status_code == 503 and _drop_dead_connection():
            return get_response(request)
        return response

    return middleware


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's last resort, which it calls while the exception is being handled."""
    if not _is_outage(sys.exception()):
        return error_view(500, "Something went wrong, and the server's log says where.")(request)
    detail = "Charter cannot use its database or disk just now. Try again shortly."
    response = error_view(503, detail)(request)
    response["Retry-After"] = RETRY_SECONDS
    return response


def _drop_dead_connection() -> bool:
    is_dead = connection.connection is not None and not connection.is_usable()
    if is_dead:
        connection.close()
    return is_dead


def _is_outage(error: BaseException | None) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    if not isinstance(error, OperationalError | InterfaceError):
        return False
    # Both drivers also use these classes for statements that can never succeed.
    if code := getattr(error.__cause__, "sqlite_errorcode", 0):
        return code & 0xFF in SQLITE_OUTAGES
    state = getattr(error.__cause__, "sqlstate", None) or ""
    return not state.startswith(POSTGRESQL_LIMIT_EXCEEDED)
