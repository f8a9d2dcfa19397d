from typing import Any

from django.urls import URLPattern, path

from governance.api.views import Endpoints


def route(url: str, name: str, view: type[Endpoints], **actions: Any) -> URLPattern:
    """A URL of the API, with the view's method for each HTTP method, as in `get="list"`."""
    return path(url, view.as_view(actions), name=name)
