from typing import Any

from django.http import HttpResponse, HttpResponseNotModified
from django.utils.http import parse_etags
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request

from governance.api.authentication import TokenAuthentication
from governance.api.views import Endpoint
from governance.roles import Actor, Permission
from routing.delivery.pointer import Wanted, bundle_bytes, identify_and_find, resident_bytes

WHICH_RELEASE = [
    OpenApiParameter("environment", default="production"),
    OpenApiParameter("release", int),
]


class ResidentText(BaseRenderer):
    media_type = "text/plain"
    format = "txt"


class UsuallyJson(DefaultContentNegotiation):
    """Spares the usual `Accept` headers their parsing, which takes a seventh of a read."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        if request.META.get("HTTP_ACCEPT") in (None, "*/*", JSONRenderer.media_type):
            return renderers[0], JSONRenderer.media_type
        return super().select_renderer(request, renderers, format_suffix)


class PointerAuthentication(TokenAuthentication):
    """Leaves what was asked for, and the release that it means, in `request.auth`."""

    def identify(self, request: Request, secret: str) -> tuple[Actor, Any]:
        wanted = self.wanted(request, request.parser_context["kwargs"]["slug"])
        actor, pointer = identify_and_find(secret, wanted)
        return actor, (wanted, pointer)

    def wanted(self, request: Request, slug: str) -> Wanted:
        return Wanted.from_query(slug, request.query_params)


class BundleEndpoint(Endpoint):
    permission = Permission.PULL
    authentication_classes = [PointerAuthentication]
    renderer_classes = [JSONRenderer, ResidentText]
    content_negotiation_class = UsuallyJson

    @extend_schema(
        auth=[{"token": []}],  # type: ignore[list-item]
        parameters=WHICH_RELEASE,
        responses={
            (200, "application/json"): OpenApiTypes.OBJECT,
            (200, "text/plain"): OpenApiTypes.STR,
            304: None,
        },
    )
    def get(self, request: Any, slug: str) -> HttpResponse:
        """The released bundle; with `Accept: text/plain`, its resident text alone."""
        wanted, pointer = request.auth
        if pointer is None:
            raise wanted.missing
        as_text = isinstance(request.accepted_renderer, ResidentText)
        etag = f'"{pointer.version}{"-text" if as_text else ""}"'
        headers = {"ETag": etag, "Cache-Control": "private, no-cache"}
        held = request.META.get("HTTP_IF_NONE_MATCH")
        # A proxy that compresses the reply weakens its ETag.
        if held and {etag, f"W/{etag}", "*"} & set(parse_etags(held)):
            return HttpResponseNotModified(headers=headers)
        if as_text:
            return HttpResponse(
                resident_bytes(pointer), "text/plain; charset=utf-8", headers=headers
            )
        return HttpResponse(bundle_bytes(pointer), "application/json", headers=headers)
