"""Looking up a release's L4 facts, which no bundle holds."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from charter_client.catalogue import Rule
from charter_client.embeddings import load_embedder
from governance.api.pagination import Pages
from governance.api.views import Endpoint
from governance.caching import MILLION, cache_up_to
from governance.errors import InvalidError
from governance.roles import Permission
from routing.delivery.bundle import WHICH_RELEASE
from routing.delivery.pointer import Pointer, Wanted, find
from rules.models import Release
from rules.releases.facts import FACTS_A_PAGE, FactIndex

if TYPE_CHECKING:
    from charter_client.embeddings import Embedder

MAX_QUERY = 2_000


@cache_up_to(10 * MILLION, lambda index, *_: index.chars)
def _index(release: Release, created_at: datetime, embedder: "Embedder | None") -> FactIndex:
    return FactIndex(release.catalogue, embedder)


def current_facts(pointer: Pointer, query: str) -> list[Rule]:
    if len(query) > MAX_QUERY:
        raise InvalidError(f"A query has {MAX_QUERY:,} characters at most.", field="q")
    release = Release.objects.get(pk=pointer.release_id)
    return _index(release, release.created_at, load_embedder()).search(query)


def fetched_at() -> str:
    return timezone.now().isoformat(timespec="seconds")


class FactSerializer(serializers.Serializer):
    key = serializers.CharField()
    title = serializers.CharField()
    body = serializers.CharField()
    source = serializers.CharField()  # type: ignore[assignment]
    expires_on = serializers.DateField(allow_null=True)


class FactPages(Pages):
    page_size = FACTS_A_PAGE

    def get_paginated_response(self, data: Any) -> Response:
        return Response(super().get_paginated_response(data).data | {"fetched_at": fetched_at()})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        page = super().get_paginated_response_schema(schema)
        page["properties"]["fetched_at"] = {"type": "string", "format": "date-time"}
        return page


class FactsEndpoint(Endpoint):
    permission = Permission.PULL
    pagination_class = FactPages

    @extend_schema(
        parameters=[OpenApiParameter("q"), *WHICH_RELEASE], responses=FactSerializer(many=True)
    )
    def get(self, request: Request, slug: str) -> Response:
        """The release's L4 facts that match `q` and have not expired, best first."""
        query = request.query_params
        wanted = Wanted.from_query(slug, query)
        facts = current_facts(find(self.actor, wanted), query.get("q", ""))
        return self.listing(facts, FactSerializer)
