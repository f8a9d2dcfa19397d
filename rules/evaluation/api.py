from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from rules.api.base import RulesEndpoints
from rules.api.bodies import ReasonSerializer
from rules.catalogue.shapes import StrictSerializer
from rules.evaluation import runs
from rules.evaluation.evidence import evidence_of
from rules.evaluation.models import Run, Score, Trial
from rules.evaluation.regression import accept_regression, start_regression
from rules.models import Change


class CapSerializer(StrictSerializer):
    cap = serializers.IntegerField(
        min_value=0,
        max_value=runs.MOST_CALLS,
        default=0,
        help_text="The most calls to make. A run whose estimate is higher waits.",
    )


class NewAdherenceSerializer(CapSerializer):
    environment = serializers.CharField(required=False, max_length=40)


class NewAbSerializer(CapSerializer):
    rules = serializers.ListField(child=serializers.CharField(max_length=100), required=False)


class IntervalSerializer(serializers.Serializer):
    value = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class ProgressSerializer(serializers.Serializer):
    done = serializers.IntegerField()
    total = serializers.IntegerField()


class ScoreSerializer(serializers.ModelSerializer):
    rule = serializers.CharField(source="key")
    verdict = serializers.CharField()
    adherence = IntervalSerializer(allow_null=True)
    effect = IntervalSerializer(allow_null=True)

    class Meta:
        model = Score
        fields = [
            *("rule", "run", "cases", "passed", "adherence", "model_judged", "verdict", "effect"),
            *("paired", "helped", "hurt", "unloaded", "cases_needed"),
        ]


class EvidenceSerializer(serializers.Serializer):
    rule = serializers.CharField(source="key")
    tests = serializers.IntegerField()
    adherence = ScoreSerializer(allow_null=True)
    adherence_stale = serializers.CharField()
    ab = ScoreSerializer(allow_null=True)
    ab_stale = serializers.CharField()


class RunSummarySerializer(serializers.ModelSerializer):
    prompt = serializers.CharField()
    kind = serializers.CharField()
    state = serializers.CharField()
    release = serializers.IntegerField(source="release.number")
    stopped_because = serializers.CharField()
    broken = serializers.ListField(child=serializers.IntegerField())
    fixed = serializers.ListField(child=serializers.IntegerField())
    url = serializers.SerializerMethodField()

    class Meta:
        model = Run
        fields = [
            *("id", "url", "prompt", "kind", "state", "stopped_because", "release", "change"),
            *("model", "estimated_calls", "estimated_tokens", "cap", "calls", "input_tokens"),
            *("output_tokens", "passed", "failed", "errors", "broken", "fixed"),
            *("created_at", "ended_at"),
        ]

    def get_url(self, run: Run) -> str:
        return self.context["request"].build_absolute_uri(run.get_absolute_url())


class RunSerializer(RunSummarySerializer):
    progress = ProgressSerializer()
    scores = ScoreSerializer(many=True)

    class Meta(RunSummarySerializer.Meta):
        fields = [*RunSummarySerializer.Meta.fields, "progress", "scores"]


class TrialSerializer(serializers.ModelSerializer):
    arm = serializers.CharField()
    outcome = serializers.CharField()

    class Meta:
        model = Trial
        fields = ["case", "arm", "without", "sample", "request", "outcome", "answer", "detail"]


class Runs(RulesEndpoints):
    queryset = Run.objects.select_related("prompt", "release", "job")
    serializer_class = RunSerializer
    lookup_field = "id"

    @extend_schema(responses=RunSummarySerializer(many=True))
    def list(self, request: Request, slug: str) -> Response:
        return self.listing(self.get_queryset().filter(prompt=self.prompt), RunSummarySerializer)

    def retrieve(self, request: Request, id: int) -> Response:
        return self.reply(self.get_object())

    @extend_schema(responses=TrialSerializer(many=True))
    def trials(self, request: Request, id: int) -> Response:
        return self.listing(self.get_object().trials.all(), TrialSerializer)

    @extend_schema(responses=EvidenceSerializer(many=True))
    def evidence(self, request: Request, slug: str) -> Response:
        """Each tested rule's newest adherence and verdict, and why either is stale."""
        return self.listing(evidence_of(self.prompt), EvidenceSerializer)

    @extend_schema(request=NewAdherenceSerializer, responses={201: RunSerializer})
    def adherence(self, request: Request, slug: str) -> Response:
        prompt, body = self.prompt, self.valid(NewAdherenceSerializer)
        return self.reply(runs.start_adherence(actor=self.actor, prompt=prompt, **body), 201)

    @extend_schema(request=NewAbSerializer, responses={201: RunSerializer})
    def ab(self, request: Request, slug: str) -> Response:
        prompt, body = self.prompt, self.valid(NewAbSerializer)
        return self.reply(runs.start_ab(actor=self.actor, prompt=prompt, **body), 201)

    @extend_schema(request=CapSerializer, responses={201: RunSerializer})
    def regression(self, request: Request, id: int) -> Response:
        change, body = Change.objects.find(self.actor, pk=id), self.valid(CapSerializer)
        return self.reply(start_regression(actor=self.actor, change=change, **body), 201)

    @extend_schema(request=CapSerializer)
    def resume(self, request: Request, id: int) -> Response:
        run, body = self.get_object(), self.valid(CapSerializer)
        return self.reply(runs.continue_run(actor=self.actor, run=run, **body))

    @extend_schema(request=None)
    def cancel(self, request: Request, id: int) -> Response:
        return self.reply(runs.cancel_run(actor=self.actor, run=self.get_object()))

    @extend_schema(request=ReasonSerializer)
    def accept(self, request: Request, id: int) -> Response:
        """Let a change merge although this regression run did not pass."""
        run, body = self.get_object(), self.valid(ReasonSerializer)
        accept_regression(actor=self.actor, run=run, **body)
        return self.reply(run)

    def reply(self, run: Run, status: int = 200) -> Response:
        # Read again: a worker may have moved it on since the write.
        return Response(self.get_serializer(self.get_queryset().get(pk=run.pk)).data, status)
