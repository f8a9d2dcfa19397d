from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from rules.api.base import RulesEndpoints
from rules.api.bodies import MAX_NUMBER
from rules.api.replies import ChangeSerializer
from rules.cases.models import Case
from rules.coverage.examples import add_example
from rules.coverage.pricing import AssumptionsSerializer, priced
from rules.coverage.reports import current_report
from rules.models import Change, Prompt


class CoverageShiftSerializer(serializers.Serializer):
    matching = serializers.CharField(help_text="`semantic` or `keyword`.")
    before = serializers.FloatField(allow_null=True, help_text="0 to 1, or null if unknown.")
    after = serializers.FloatField(allow_null=True)


class MissSerializer(serializers.Serializer):
    case = serializers.IntegerField()
    rules = serializers.ListField(child=serializers.CharField())
    matching = serializers.ListField(child=serializers.CharField())
    cut = serializers.BooleanField(help_text="Matched, but left out by the turn budget.")
    new = serializers.BooleanField(help_text="Brought about by this change.")


class SavingsSerializer(serializers.Serializer):
    tokens_before = serializers.IntegerField()
    tokens_after = serializers.IntegerField()
    cost_before = serializers.FloatField(help_text="Of a million turns.")
    cost_after = serializers.FloatField()
    costs_more = serializers.BooleanField()
    break_even_tokens = serializers.IntegerField()
    entry_point = serializers.CharField()
    prefix_before = serializers.IntegerField()
    prefix_after = serializers.IntegerField()
    turn_before = serializers.IntegerField()
    turn_after = serializers.IntegerField()
    sampled = serializers.BooleanField(help_text="If false, `turn_` figures are the worst case.")
    model = serializers.CharField()
    price = serializers.FloatField()
    hit_rate = serializers.FloatField()
    cache_read = serializers.FloatField()
    cache_write = serializers.FloatField()
    cache_min_tokens = serializers.IntegerField()


class CoverageReportSerializer(serializers.Serializer):
    scoring = serializers.BooleanField(help_text="Poll while it is true.")
    samples = serializers.IntegerField(default=0)
    scored = serializers.IntegerField(default=0)
    taught = serializers.IntegerField(default=0, help_text="Left out: they serve as triggers.")
    coverage = CoverageShiftSerializer(many=True, default=list)
    misses = MissSerializer(many=True, default=list)
    savings = SavingsSerializer(allow_null=True)


class MissedCaseSerializer(serializers.Serializer):
    case = serializers.IntegerField(min_value=1, max_value=MAX_NUMBER)


class Coverage(RulesEndpoints):
    serializer_class = CoverageReportSerializer

    def of_prompt(self, request: Request, slug: str) -> Response:
        """The coverage of everything merged so far, under `after`."""
        return self.report(self.prompt, None)

    @extend_schema(parameters=[AssumptionsSerializer])
    def of_change(self, request: Request, id: int) -> Response:
        """Coverage before and after, and the savings if rules leave residency."""
        change = Change.objects.defer("edit_data").find(self.actor, pk=id)
        return self.report(change.prompt, change)

    @extend_schema(request=MissedCaseSerializer, responses=ChangeSerializer)
    def add_example(self, request: Request, id: int) -> Response:
        """Add a missed request to the change, as an example for what it should have loaded."""
        change = Change.objects.find(self.actor, pk=id)
        case_id = self.valid(MissedCaseSerializer)["case"]
        case = Case.objects.find(self.actor, prompt=change.prompt_id, pk=case_id)
        return self.change_reply(add_example(actor=self.actor, case=case, change=change))

    def report(self, prompt: Prompt, change: Change | None) -> Response:
        report = current_report(prompt, change)
        checking = bool(change and change.is_open and change.finding_data is None)
        savings = priced(report, self.request.query_params)
        body = report.figures | {"scoring": checking or report.scoring, "savings": savings}
        return Response(CoverageReportSerializer(body).data)
