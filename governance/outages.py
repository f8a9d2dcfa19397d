"""Answering while the database is away or the disk is full."""

import errno
import sqlite3
import sys

from django.db import InterfaceError, OperationalError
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


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's last resort, which it calls while the exception is being handled."""
    if not _is_outage(sys.exception()):
        return error_view(500, "Something went wrong, and the server's log says where.")(request)
    detail = "Charter cannot use its database or disk just now. Try again shortly."
    response = error_view(503, detail)(request)
    response["Retry-After"] = RETRY_SECONDS
    return response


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
