"""What the API sends."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from rules.models import Change, Comment, Move, Prompt, Release, Review, Rule
from rules.review.gate import Gate
from rules.review.instructions import as_instruction
from rules.review.masking import masked


class PromptSerializer(serializers.ModelSerializer):
    release = serializers.IntegerField(source="head.number", allow_null=True)
    resident_chars = serializers.IntegerField(source="head.resident_chars", allow_null=True)

    class Meta:
        model = Prompt
        fields = ["slug", "release", "resident_chars", "created_at"]


class RuleSerializer(serializers.Serializer):
    """A rule with its stewardship."""

    key = serializers.CharField()
    title = serializers.CharField()
    body = serializers.CharField()
    priority = serializers.CharField()
    layer = serializers.CharField()
    scenario = serializers.CharField()
    triggers = serializers.ListField(child=serializers.CharField())
    examples = serializers.ListField(child=serializers.CharField())
    phase = serializers.CharField()
    owner = serializers.CharField()
    introduced_on = serializers.DateField()
    review_on = serializers.DateField()
    verification = serializers.CharField()
    answers = serializers.DictField(child=serializers.CharField(), required=False)

    def to_representation(self, rule: Any) -> dict[str, Any]:
        if isinstance(rule, Rule):
            rule = vars(rule) | rule.details | {"owner": str(rule.owner)}
        return super().to_representation(rule)


class RuleVersionSerializer(serializers.Serializer):
    at = serializers.DateTimeField(source="history_date")
    by = serializers.CharField(source="history_user", allow_null=True)
    change = serializers.IntegerField(source="change_id", allow_null=True)
    active = serializers.BooleanField()
    title = serializers.CharField()
    body = serializers.CharField()
    priority = serializers.CharField()
    layer = serializers.CharField()
    owner = serializers.CharField()
    verification = serializers.CharField()


class FindingSerializer(serializers.Serializer):
    id = serializers.CharField()
    check = serializers.CharField()
    severity = serializers.CharField()
    message = serializers.CharField()
    advice = serializers.CharField()
    rules = serializers.ListField(child=serializers.CharField())
    quotes = serializers.ListField(child=serializers.CharField())
    waived = serializers.BooleanField()


class BudgetSerializer(serializers.Serializer):
    before = serializers.IntegerField()
    after = serializers.IntegerField()
    budget = serializers.IntegerField()


class BlockerSerializer(serializers.Serializer):
    code = serializers.CharField()
    message = serializers.CharField()


class ApprovalSerializer(serializers.ModelSerializer):
    by = serializers.CharField()

    class Meta:
        model = Review
        fields = ["by", "at", "revision"]


class CommentSerializer(serializers.ModelSerializer):
    by = serializers.CharField(read_only=True)
    text = serializers.CharField(max_length=10_000)

    class Meta:
        model = Comment
        fields = ["by", "at", "text"]
        read_only_fields = ["at"]


class ChangeSummarySerializer(serializers.ModelSerializer):
    prompt = serializers.CharField()
    author = serializers.CharField()
    release = serializers.IntegerField(source="release.number", allow_null=True)
    url = serializers.SerializerMethodField()

    class Meta:
        model = Change
        fields = [
            *("id", "url", "prompt", "title", "kind", "state", "revision", "author"),
            *("created_at", "release", "self_approved", "flagged"),
        ]

    def get_url(self, change: Change) -> str:
        return self.context["request"].build_absolute_uri(change.get_absolute_url())


class ChangeSerializer(ChangeSummarySerializer):
    edits = serializers.SerializerMethodField()
    resident = serializers.SerializerMethodField()
    prefix = serializers.SerializerMethodField()
    findings = serializers.SerializerMethodField()
    approvals = serializers.SerializerMethodField()
    blockers = serializers.SerializerMethodField()

    class Meta(ChangeSummarySerializer.Meta):
        fields = [
            *ChangeSummarySerializer.Meta.fields,
            *("answers", "edits", "resident", "prefix", "findings", "approvals", "blockers"),
            "by_words_alone",
        ]

    def to_representation(self, change: Change) -> dict[str, Any]:
        self.gate = Gate(change)
        return super().to_representation(change)

    def get_edits(self, change: Change) -> list[dict[str, Any]]:
        return [masked(as_instruction(edit)) for edit in self.gate.edits]

    @extend_schema_field(BudgetSerializer)
    def get_resident(self, change: Change) -> dict[str, int]:
        return asdict(self.gate.budgets["resident"])

    @extend_schema_field(BudgetSerializer)
    def get_prefix(self, change: Change) -> dict[str, int]:
        return asdict(self.gate.budgets["prefix"])

    @extend_schema_field(FindingSerializer(many=True))
    def get_findings(self, change: Change) -> list[dict[str, Any]]:
        return [f.to_data() | {"waived": f.id in self.gate.waivers} for f in change.findings]

    @extend_schema_field(ApprovalSerializer(many=True))
    def get_approvals(self, change: Change) -> Any:
        return ApprovalSerializer(self.gate.approvals, many=True).data

    @extend_schema_field(BlockerSerializer(many=True))
    def get_blockers(self, change: Change) -> list[dict[str, str]]:
        return [asdict(blocker) for blocker in self.gate.blockers]


class UnchangedSerializer(serializers.Serializer):
    unchanged = serializers.BooleanField()


class HealthSerializer(serializers.Serializer):
    checking = serializers.BooleanField()
    findings = FindingSerializer(many=True)


class CatalogueSerializer(serializers.Serializer):
    release = serializers.IntegerField(allow_null=True)
    fingerprint = serializers.CharField(allow_null=True)
    catalogue = serializers.DictField()


class PurgedSerializer(serializers.Serializer):
    records = serializers.IntegerField()
    left_in_keys = serializers.IntegerField(
        help_text="A key never changes, so no purge reaches it."
    )


class ReleaseSerializer(serializers.ModelSerializer):
    created_by = serializers.CharField()
    self_approved = serializers.BooleanField(source="change.self_approved")

    class Meta:
        model = Release
        fields = [
            *("number", "fingerprint", "resident_chars", "change", "self_approved"),
            *("created_by", "created_at", "withdrawn_at"),
        ]


class MoveSerializer(serializers.ModelSerializer):
    environment = serializers.CharField(source="environment.name")
    release = serializers.IntegerField(source="release.number")
    fingerprint = serializers.CharField(source="release.fingerprint")
    by = serializers.CharField()

    class Meta:
        model = Move
        fields = ["environment", "release", "fingerprint", "by", "at", "reason"]


class PromotionSerializer(MoveSerializer):
    warnings = serializers.ListField(child=serializers.CharField())

    class Meta(MoveSerializer.Meta):
        fields = [*MoveSerializer.Meta.fields, "warnings"]


class ProvenanceSerializer(serializers.Serializer):
    prompt = serializers.CharField()
    release = serializers.IntegerField()
    releases = serializers.ListField(child=serializers.IntegerField())
    self_approved = serializers.BooleanField()
    rules = RuleSerializer(many=True)
    approvals = ApprovalSerializer(many=True)
