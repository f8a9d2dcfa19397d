"""Django's last-resort error views: a problem for the API, a plain page for browsers."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from governance.api.problems import API_PATHS, problem


def error_view(status: int, detail: str) -> Callable[..., HttpResponse]:
    def view(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
        if request.path_info.startswith(API_PATHS):
            return problem(status, detail)
        page = render_to_string("governance/error.html", {"status": status, "detail": detail})
        return HttpResponse(page, status=status)

    return view
