"""Langfuse's way of reading a prompt, so that its SDKs work with only a new address and key."""

import json
from http import HTTPStatus
from typing import Any

from drf_spectacular.authentication import BasicScheme
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.authentication import BasicAuthentication
from rest_framework.request import Request
from rest_framework.response import Response

from governance.api.authentication import TokenAuthentication, identify
from governance.api.problems import handle_exception
from governance.api.views import Endpoint
from governance.errors import NotFoundError
from governance.models import Tenant
from governance.roles import Actor, Permission
from routing.delivery.pointer import Wanted, bundle_at, find
from rules.models.releases import STAGING


class SecretKeyAuthentication(BasicAuthentication):
    """The secret key is a Charter token. The public key may be anything."""

    def authenticate_credentials(
        self, userid: str, password: str, request: Any = None
    ) -> tuple[Actor, Any]:
        return identify(password.strip())


class SecretKeyScheme(BasicScheme):
    target_class = f"{__name__}.SecretKeyAuthentication"
    name = "secretKey"
    priority = 1


def langfuse_error(error: Exception, context: object) -> Any:
    """A problem that also has the two fields that Langfuse's clients read."""
    if response := handle_exception(error, context):
        fields = {"message": str(error), "error": HTTPStatus(response.status_code).phrase}
        response.content = json.dumps(json.loads(response.content) | fields)
    return response


class LangfuseEndpoint(Endpoint):
    permission = Permission.PULL
    authentication_classes = [SecretKeyAuthentication, TokenAuthentication]

    def get_exception_handler(self) -> Any:
        return langfuse_error


class PromptEndpoint(LangfuseEndpoint):
    @extend_schema(
        tags=["langfuse"],
        parameters=[OpenApiParameter("label"), OpenApiParameter("version", int)],
        responses=OpenApiTypes.OBJECT,
    )
    def get(self, request: Request, name: str) -> Response:
        """The resident text. `PROMPT/SCENARIO` adds that scenario's rules."""
        slug, _, scenario = name.partition("/")
        label = request.query_params.get("label")
        # Langfuse's `latest` is the newest version, which here every merge puts in staging.
        environment = STAGING if label == "latest" else label
        wanted = Wanted.parse(slug, environment, request.query_params.get("version"))
        bundle = bundle_at(find(self.actor, wanted))
        parts = [bundle.resident]
        if scenario:
            if scenario not in {each.key for each in bundle.catalogue.scenarios}:
                raise NotFoundError("The prompt has no such scenario.")
            if any(r.scenario == scenario and not r.resident for r in bundle.catalogue.rules):
                parts.append(bundle.load_spec(scenario))
        return Response(
            {
                "type": "text",
                "name": name,
                "version": bundle.release,
                "prompt": "\n\n".join(parts),
                "config": {"fingerprint": bundle.fingerprint},
                "labels": [label or wanted.environment] if wanted.number is None else [],
                "tags": [],
            }
        )


class ProjectsEndpoint(LangfuseEndpoint):
    @extend_schema(tags=["langfuse"], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """The token's tenant as one project, which is what `auth_check()` asks for."""
        tenant = Tenant.objects.get(pk=self.actor.tenant_id)
        names = {"id": tenant.slug, "name": tenant.name}
        return Response({"data": [{**names, "metadata": {}, "organization": names}]})
