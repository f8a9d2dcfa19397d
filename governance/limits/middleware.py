"""Rate limits on pages. The API's are applied by `Endpoint`, once it knows the token."""

from typing import Any

from allauth.account.adapter import get_adapter
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from governance.limits.counting import OverLimitError, count, limit_on
from governance.web.errors import error_view


class PageLimits(MiddlewareMixin):
    def process_view(self, request: Any, *view: Any) -> HttpResponse | None:
        if limit := limit_on(request):
            try:
                count(limit, request.actor or get_adapter().get_client_ip(request))
            except OverLimitError as error:
                return too_many(request, str(error), error.wait)
        return None


def too_many(
    request: HttpRequest, reason: str = "Too many attempts.", wait: int = 60
) -> HttpResponse:
    response = error_view(429, f"{reason} Try again in {wait} seconds.")(request)
    response["Retry-After"] = wait
    return response
