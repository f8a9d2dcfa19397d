"""Traces, verdicts and metrics over the API."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.contrib.pydantic import PydanticExtension
from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance.api.views import Endpoint
from governance.roles import Permission
from routing.traces import verdicts
from routing.traces.intake import send_traces
from routing.traces.metrics import DEFAULT_DAYS, MAX_DAYS, measure, start_of
from routing.traces.models import Trace
from routing.traces.prometheus import TenantCollector
from rules.api.base import RulesEndpoints
from rules.notices import resident_steps

MAX_LISTED = 500


class TraceBatchSerializer(serializers.Serializer):
    traces = serializers.ListField()


class TraceBatchSchema(OpenApiSerializerExtension):
    """Describes a batch by the models that read its traces, which are imported only when needed."""

    target_class = TraceBatchSerializer

    def map_serializer(self, auto_schema: Any, direction: Any) -> Any:
        from routing.traces.reports import TraceBatch

        return PydanticExtension(TraceBatch).map_serializer(auto_schema, direction)


class RefusalSerializer(serializers.Serializer):
    index = serializers.IntegerField(help_text="The trace's place in the batch, from 0.")
    detail = serializers.CharField()


class TraceReceiptSerializer(serializers.Serializer):
    accepted = serializers.IntegerField(help_text="Repeats included.")
    new = serializers.IntegerField()
    refused = RefusalSerializer(many=True)


class TraceSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="uid")
    release = serializers.IntegerField(source="release.number")
    fingerprint = serializers.CharField(source="release.fingerprint")

    class Meta:
        model = Trace
        fields = [
            *("id", "at", "release", "fingerprint", "rules", "blocks"),
            *("api", "input", "cache_read", "output", "out_of_bounds", "simulated"),
        ]


class TraceSearchSerializer(serializers.Serializer):
    q = serializers.CharField(default="", allow_blank=True, help_text="A trace or conversation id.")
    sample = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_LISTED,
        help_text="Draw this many of last week's unjudged traces at random.",
    )


class TraceVerdictSerializer(serializers.Serializer):
    out_of_bounds = serializers.BooleanField()


class PeriodSerializer(serializers.Serializer):
    days = serializers.IntegerField(default=DEFAULT_DAYS, min_value=1, max_value=MAX_DAYS)


class MetricsSerializer(PeriodSerializer):
    resident_chars = serializers.IntegerField(allow_null=True)
    resident_weekly_growth = serializers.IntegerField(allow_null=True)
    cache_hit_rate = serializers.FloatField(allow_null=True)
    adherence = serializers.FloatField(allow_null=True)
    out_of_bounds_rate = serializers.FloatField(allow_null=True)
    attribution_seconds = serializers.FloatField(allow_null=True)
    traces = serializers.IntegerField()
    open_incidents = serializers.IntegerField()
    simulated = serializers.BooleanField(help_text="Whether any figure has simulated traffic.")
    basis = serializers.DictField(help_text="For each metric, what it rests on.")
    daily = serializers.DictField(help_text="For each metric, its value on each day with data.")
    releases = serializers.ListField(help_text="The `release` and `at` of each that went live.")


class Intake(Endpoint):
    permission = Permission.TRACE

    @extend_schema(request=TraceBatchSerializer, responses={202: TraceReceiptSerializer})
    def post(self, request: Request) -> Response:
        """Send traces. A repeat counts once, and may add what the first copy lacked.

        The good traces of a batch are kept. If it has none, the first refusal is the reply.
        """
        receipt = send_traces(self.valid(TraceBatchSerializer)["traces"], actor=self.actor)
        if receipt.refused and not receipt.accepted:
            raise receipt.refused[0]
        refused = [{"index": i, "detail": error.message} for i, error in receipt.refused.items()]
        return Response(vars(receipt) | {"refused": refused}, status=202)


class Traces(RulesEndpoints):
    permission = Permission.ASSEMBLE
    queryset = Trace.objects.none()
    serializer_class = TraceSerializer

    @extend_schema(parameters=[TraceSearchSerializer])
    def list(self, request: Request, slug: str) -> Response:
        """List a prompt's traces, newest first, or draw a sample to judge."""
        asked = self.valid(TraceSearchSerializer, request.query_params)
        if "sample" in asked:
            traces = verdicts.sample(self.actor, self.prompt, asked["sample"])
        else:
            traces = verdicts.traces_of(self.actor, self.prompt, asked["q"])
        return self.listing(traces, TraceSerializer)

    @extend_schema(request=TraceVerdictSerializer)
    def verdict(self, request: Request, slug: str, trace_id: str) -> Response:
        """Say whether the turn's answer was out of bounds. For agents and authors."""
        verdict = self.valid(TraceVerdictSerializer)
        trace = verdicts.give_verdict(
            actor=self.actor, prompt=self.prompt, trace_id=trace_id, **verdict
        )
        return Response(TraceSerializer(trace).data)


class Metrics(RulesEndpoints):
    @extend_schema(parameters=[PeriodSerializer], responses=MetricsSerializer)
    def retrieve(self, request: Request, slug: str) -> Response:
        """The five metrics over the last `days` days. One with no data is null."""
        days = self.valid(PeriodSerializer, request.query_params)["days"]
        metrics = measure(self.prompt, days)
        live = [step for step in resident_steps(self.prompt) if step.at >= start_of(days)]
        reply: dict[str, Any] = {"days": days}
        for metric in metrics:
            reply |= {metric.name: metric.value, **metric.related}
        reply |= {
            "simulated": any(metric.simulated for metric in metrics),
            "basis": {metric.name: metric.basis for metric in metrics},
            "daily": {m.name: {str(day): value for day, value in m.daily.items()} for m in metrics},
            "releases": [{"release": step.release, "at": step.at} for step in live],
        }
        return Response(reply)


class Prometheus(Endpoint):
    permission = Permission.READ

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)

    @extend_schema(responses={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, request: Request) -> HttpResponse:
        """The tenant's metrics in Prometheus's text format."""
        text = generate_latest(TenantCollector(self.actor))
        return HttpResponse(text, content_type=CONTENT_TYPE_PLAIN_0_0_4)
