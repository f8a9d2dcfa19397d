from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.response import SimpleTemplateResponse
from django.urls import resolve

from governance.api.problems import API_PATHS, problem

Handler = Callable[[HttpRequest], HttpResponse]


def api_shortcut(get_response: Handler) -> Handler:
    """Send API calls straight to their view: the middleware below serves browsers only."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH", "")
        if length.isdecimal() and int(length) > settings.MAX_REQUEST_BYTES:
            return problem(413, f"A request may be {settings.MAX_REQUEST_BYTES >> 20} MB at most.")
        if "\0" in request.path_info or "%00" in request.META.get("QUERY_STRING", ""):
            return problem(400, "A URL cannot hold a NUL character.")
        if not request.path_info.startswith(API_PATHS):
            return get_response(request)
        match = request.resolver_match = resolve(request.path_info)
        response = match.func(request, *match.args, **match.kwargs)
        if isinstance(response, SimpleTemplateResponse):
            response.render()
        # Without a length the server sends chunks, which costs both ends more.
        if not response.streaming and response.content:
            response["Content-Length"] = len(response.content)
        return response

    return middleware
