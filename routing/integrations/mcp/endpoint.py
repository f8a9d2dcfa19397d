from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from charter_client.bundle_format import canonical
from governance.api.views import Endpoint
from governance.roles import Permission
from memory.subjects import look_up
from routing.delivery.bundle import WHICH_RELEASE
from routing.delivery.pointer import Wanted
from routing.integrations.mcp.connection import Connection


class McpEndpoint(Endpoint):
    permission = Permission.PULL

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # A client that asks for an event stream must hear 405, which means "none here", not 406.
        return super().perform_content_negotiation(request, force=True)

    @extend_schema(
        tags=["mcp"],
        parameters=[OpenApiParameter("prompt"), *WHICH_RELEASE, OpenApiParameter("subject")],
        request=OpenApiTypes.OBJECT,
        responses={200: OpenApiTypes.OBJECT, 202: None},
    )
    def post(self, request: Request) -> HttpResponse:
        """The Model Context Protocol, over streamable HTTP with no sessions."""
        # Here, because the SDK is slow to import and large, and many servers never need it.
        from routing.integrations.mcp.server import answer

        query = request.query_params
        if "subject" in query:
            self.actor.require(Permission.MEMORY)
            look_up(self.actor.tenant_id, query["subject"])
        wanted = Wanted.from_query(query.get("prompt", ""), query)
        connection = Connection(self.actor, wanted, query.get("subject", ""))
        headers = {k: v for k, v in request.headers.items() if k != "Content-Length"}
        reply = answer(connection, headers, canonical(request.data))
        return HttpResponse(reply.content, status=reply.status_code, headers=reply.headers)
