"""Django's last-resort error views: a problem for the API, a plain page for browsers."""

from collections.abc import Callable
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from governance.api.problems import API_PATHS, problem
from governance.slots import Slot

TITLES = {403: "Not allowed", 404: "Not found", 429: "Too many requests", 503: "Unavailable"}

error_pages: Slot[tuple[str, str]] = Slot()
"""A path prefix whose visitors are not staff, and the template of its errors."""


def error_title(status: int) -> str:
    return TITLES.get(status, "That did not work")


def error_view(status: int, detail: str) -> Callable[..., HttpResponse]:
    def view(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
        if request.path_info.startswith(API_PATHS):
            return problem(status, detail)
        context = {"status": status, "title": error_title(status), "detail": detail}
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            context["request_id"] = getattr(request, "id", "")
        own = (page for prefix, page in error_pages if request.path_info.startswith(prefix))
        template = next(own, "governance/error.html")
        return HttpResponse(render_to_string(template, context), status=status)

    return view
