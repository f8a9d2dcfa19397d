"""Assembly on the server, for agents that cannot run the client."""

import json
from contextlib import suppress
from typing import Any, cast

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from charter_client import Assembly, Bundle, Memory, RequestError
from charter_client.catalogue import PHASES
from charter_client.providers.requests import BUILDERS
from governance.api.fields import BoundedList
from governance.api.views import Endpoint
from governance.errors import InvalidError, NotFoundError
from governance.roles import Permission
from memory.context import recall
from routing.delivery.bundle import PointerAuthentication, UsuallyJson
from routing.delivery.pointer import Pointer, Wanted, bundle_at, find
from routing.traces.served import trace_assembly
from rules.catalogue.shapes import StrictSerializer, text, texts
from rules.models.releases import PRODUCTION

MAX_TEXT = 1_000_000
MAX_MESSAGES = 10_000
TRACE_HEADER = "Charter-Trace-Id"


def messages() -> serializers.ListField:
    child = serializers.DictField()
    return BoundedList(child=child, max_length=MAX_MESSAGES, required=False)


class TurnSerializer(StrictSerializer):
    environment = text(40)
    release = serializers.IntegerField(min_value=1, max_value=10**9, required=False)
    message = text(MAX_TEXT, trim_whitespace=False)
    entry_point = text(200, trim_whitespace=False)
    sources = texts(200)
    subject = text(200, trim_whitespace=False)
    variables = serializers.DictField(required=False)
    phase = serializers.ChoiceField(PHASES, required=False)
    history = messages()
    steps = messages()
    called = texts(200)
    api = serializers.ChoiceField(list(BUILDERS), required=False)
    model = text(200)

    def to_internal_value(self, data: Any) -> Any:
        # As in the client, null is the same as leaving a field out.
        return super().to_internal_value({k: v for k, v in data.items() if v is not None})

    def validate_variables(self, variables: dict[str, Any]) -> dict[str, Any]:
        if len(json.dumps(variables, ensure_ascii=False)) > MAX_TEXT:
            raise serializers.ValidationError(f"They hold {MAX_TEXT:,} characters at most.")
        return variables


class BlockSerializer(serializers.Serializer):
    name = serializers.CharField()
    position = serializers.CharField(help_text="prefix or turn")
    text = serializers.CharField()
    rules = serializers.ListField(child=serializers.CharField())


class AssemblySerializer(serializers.Serializer):
    release = serializers.IntegerField()
    fingerprint = serializers.CharField()
    digest = serializers.CharField()
    blocks = BlockSerializer(many=True)
    tools = serializers.ListField(child=serializers.DictField())
    route = serializers.DictField()
    cut = serializers.ListField(child=serializers.CharField())
    notes = serializers.ListField(child=serializers.CharField())
    request = serializers.DictField(required=False, help_text="With `api`: the SDK's arguments.")


TURN = TurnSerializer()
"""Shared, because a new serializer copies its fields, which would be much of a request's cost."""


class ProductionAuthentication(PointerAuthentication):
    """The body is not read before the token is checked, so this finds the usual release."""

    def wanted(self, request: Request, slug: str) -> Wanted:
        return Wanted(slug)


class AssembleEndpoint(Endpoint):
    permission = Permission.ASSEMBLE
    authentication_classes = [ProductionAuthentication]
    content_negotiation_class = UsuallyJson

    @extend_schema(
        auth=[{"token": []}],  # type: ignore[list-item]
        request=TurnSerializer,
        responses=AssemblySerializer,
        parameters=[OpenApiParameter(TRACE_HEADER, location="header", response=[200])],
    )
    def post(self, request: Request, slug: str) -> Response:
        """Route one turn, and assemble its blocks."""
        turn = self._assemble(slug, **TURN.run_validation(request.data))
        return Response(turn.to_data(), headers={TRACE_HEADER: trace_assembly(self.actor, turn)})

    def _assemble(
        self,
        slug: str,
        *,
        environment: str = "",
        release: int | None = None,
        subject: str | None = None,
        **request: Any,
    ) -> Assembly:
        """With `release`, the conversation is pinned, and `environment` supplies later L0 rules."""
        bundle = self._bundle(Wanted(slug, environment or PRODUCTION, release))
        latest = self._live(slug, environment) if release else None
        memory = None
        if subject is not None:
            memory = Memory.from_data(recall(subject, request.get("message", ""), actor=self.actor))
        try:
            return bundle.assemble(memory=memory, latest=latest, **request)
        except RequestError as error:
            raise InvalidError(str(error)) from error

    def _live(self, slug: str, environment: str) -> Bundle | None:
        if environment:
            return self._bundle(Wanted(slug, environment))
        actor = self.actor
        own = PRODUCTION if actor.reaches_environment(PRODUCTION) else actor.environments[0]
        with suppress(NotFoundError):
            return self._bundle(Wanted(slug, own))
        return None

    def _bundle(self, wanted: Wanted) -> Bundle:
        usual, found = cast(tuple[Wanted, Pointer | None], self.request.auth)
        return bundle_at(found if found and wanted == usual else find(self.actor, wanted))
