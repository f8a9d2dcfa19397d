from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from routing.incidents.incidents import close_incident, describe_failure, open_incident
from routing.incidents.models import Incident, Search
from routing.incidents.suspects import recent_changes, search_of, suspects
from rules.api.base import RulesEndpoints
from rules.cases.shapes import AssertionSerializer, CaseFieldsSerializer
from rules.catalogue.shapes import StrictSerializer, text


def keys(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


class NewIncidentSerializer(StrictSerializer):
    title = serializers.CharField(max_length=200)
    trace = text(200)
    fingerprint = text(64)
    at = serializers.DateTimeField(required=False)
    environment = text(40)


class FailureSerializer(CaseFieldsSerializer):
    """The request that went wrong, and what a good answer is like."""

    title = rules = high_risk = regression = None  # type: ignore[assignment]


class ClosingSerializer(StrictSerializer):
    rules = keys(required=False)
    note = text(5_000)


class SuspectSerializer(serializers.Serializer):
    key = serializers.CharField()
    body = serializers.CharField()
    priority = serializers.CharField()
    owner = serializers.CharField()
    change = serializers.IntegerField()
    written_at = serializers.DateTimeField()
    approvers = keys()
    loaded = serializers.BooleanField(allow_null=True)


class RecentChangeSerializer(serializers.Serializer):
    release = serializers.IntegerField()
    at = serializers.DateTimeField()
    change = serializers.IntegerField()
    title = serializers.CharField()
    author = serializers.CharField()
    approvers = keys()
    edited = keys()


class AblationSerializer(serializers.ModelSerializer):
    working = serializers.BooleanField()
    stopped_because = serializers.CharField()
    outcome = serializers.CharField()
    culprits = keys()

    class Meta:
        model = Search
        fields = ["working", "stopped_because", "outcome", "culprits", "answer", "model", "calls"]


class IncidentSummarySerializer(serializers.ModelSerializer):
    prompt = serializers.CharField()
    release = serializers.IntegerField(source="release.number")
    fingerprint = serializers.CharField(source="release.fingerprint")
    culprits = keys()
    seconds_taken = serializers.FloatField(allow_null=True)

    class Meta:
        model = Incident
        fields = [
            *("id", "prompt", "title", "release", "fingerprint", "trace", "occurred_at"),
            *("opened_at", "closed_at", "seconds_taken", "culprits", "note", "case"),
        ]


class IncidentSerializer(IncidentSummarySerializer):
    assertions = AssertionSerializer(source="assertion_data", many=True)
    rules = serializers.SerializerMethodField()
    changes = serializers.SerializerMethodField()
    search = serializers.SerializerMethodField()

    class Meta(IncidentSummarySerializer.Meta):
        fields = [
            *IncidentSummarySerializer.Meta.fields,
            *("request", "assertions", "search", "changes", "rules"),
        ]

    @extend_schema_field(SuspectSerializer(many=True))
    def get_rules(self, incident: Incident) -> Any:
        return SuspectSerializer(suspects(incident), many=True).data

    @extend_schema_field(RecentChangeSerializer(many=True))
    def get_changes(self, incident: Incident) -> Any:
        return RecentChangeSerializer(recent_changes(incident), many=True).data

    @extend_schema_field(AblationSerializer(allow_null=True))
    def get_search(self, incident: Incident) -> Any:
        search = search_of(incident)
        return search and AblationSerializer(search).data


class Incidents(RulesEndpoints):
    queryset = Incident.objects.select_related("prompt", "release")
    serializer_class = IncidentSerializer
    lookup_field = "id"

    @extend_schema(responses=IncidentSummarySerializer(many=True))
    def list(self, request: Request, slug: str) -> Response:
        incidents = self.get_queryset().filter(prompt=self.prompt)
        return self.listing(incidents, IncidentSummarySerializer)

    @extend_schema(request=NewIncidentSerializer, responses={201: IncidentSerializer})
    def create(self, request: Request, slug: str) -> Response:
        prompt, body = self.prompt, self.valid(NewIncidentSerializer)
        return self.reply(open_incident(actor=self.actor, prompt=prompt, **body), 201)

    def retrieve(self, request: Request, id: int) -> Response:
        return self.reply(self.get_object())

    @extend_schema(request=FailureSerializer)
    def failure(self, request: Request, id: int) -> Response:
        """Keep the failing request and, if a language model is set, search for its cause."""
        incident, body = self.get_object(), self.valid(FailureSerializer)
        body["assertions"] = body.pop("assertion_data", [])
        return self.reply(describe_failure(actor=self.actor, incident=incident, **body))

    @extend_schema(request=ClosingSerializer)
    def close(self, request: Request, id: int) -> Response:
        incident, body = self.get_object(), self.valid(ClosingSerializer)
        return self.reply(close_incident(actor=self.actor, incident=incident, **body))

    def reply(self, incident: Incident, status: int = 200) -> Response:
        return Response(IncidentSerializer(incident).data, status)
