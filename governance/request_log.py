"""An id for each request, and its line in the access log."""

import logging
import random
import re
import time
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse

from governance.logs import current_request

POLLED = {"api-bundle", "healthz", "readyz"}
"""Routes that machines poll. Only their failures are logged."""
REQUEST_ID = re.compile(r"[A-Za-z0-9=_.-]{8,64}")

Handler = Callable[[HttpRequest], HttpResponse]

access_log = logging.getLogger("charter.access")


def request_log(get_response: Handler) -> Handler:
    def middleware(request: Any) -> HttpResponse:
        began = time.perf_counter()
        given = request.META.get("HTTP_X_REQUEST_ID", "")
        request.id = given if REQUEST_ID.fullmatch(given) else f"{random.getrandbits(64):016x}"
        outside = current_request.set(request)
        response = get_response(request)
        response["X-Request-ID"] = request.id
        match, status = request.resolver_match, response.status_code
        if status >= 400 or not (match and match.url_name in POLLED):
            milliseconds = round((time.perf_counter() - began) * 1000, 1)
            access_log.info("Request", extra={"status_code": status, "ms": milliseconds})
        current_request.reset(outside)
        return response

    return middleware
