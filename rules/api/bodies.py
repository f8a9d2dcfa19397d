"""What the API takes. The write functions check the edits themselves."""

import re
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from governance.api.fields import BoundedList, BoundedText
from rules.catalogue.names import validate_name
from rules.catalogue.shapes import MAX_BUDGET, EditSerializer, StrictSerializer, number, text
from rules.formats.limits import MAX_KEY_CHARS, MAX_RULES
from rules.models import Rule

MAX_NUMBER = 2**31 - 1
MAX_EDITS = 50_000


def reason_field() -> serializers.CharField:
    return serializers.CharField(max_length=2_000)


@extend_schema_field(EditSerializer(many=True))
class EditsField(BoundedList):
    child = serializers.DictField()


class NewPromptSerializer(serializers.Serializer):
    slug = BoundedText(
        max_length=MAX_KEY_CHARS, error_messages={"max_length": str(validate_name.message)}
    )


class ImportSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)


class PushedCatalogueSerializer(serializers.Serializer):
    rules = BoundedList(child=serializers.DictField(), max_length=MAX_RULES)
    scenarios = BoundedList(child=serializers.DictField(), max_length=MAX_RULES)
    tools = BoundedList(child=serializers.DictField(), max_length=MAX_RULES)
    settings = serializers.DictField()


class PushSerializer(serializers.Serializer):
    catalogue = PushedCatalogueSerializer()
    base = serializers.CharField(required=False, allow_null=True)
    release = serializers.IntegerField(required=False, allow_null=True)
    source = serializers.RegexField(  # type: ignore[assignment]
        r"\A[0-9a-f]{64}\Z",
        required=False,
        help_text="A SHA-256 that is the same for every push from one export of one folder.",
    )


class AnswersSerializer(StrictSerializer):
    necessity = text(5_000)
    effectiveness = text(5_000)
    retirement = text(5_000)


class NewChangeSerializer(serializers.Serializer):
    title = serializers.CharField(max_length=200)
    answers = AnswersSerializer(required=False, allow_null=True)
    edits = EditsField(max_length=MAX_EDITS)


class ChangeUpdateSerializer(NewChangeSerializer):
    title = serializers.CharField(max_length=200, required=False)
    edits = EditsField(max_length=MAX_EDITS, required=False)


class RevisionSerializer(serializers.Serializer):
    revision = serializers.IntegerField(required=False)


class VerdictSerializer(serializers.Serializer):
    revision = serializers.IntegerField()
    text = text(10_000)


class WaiverSerializer(serializers.Serializer):
    finding = serializers.CharField()
    reason = reason_field()


class ChangeWaiverSerializer(WaiverSerializer, RevisionSerializer):
    pass


class CeilingsSerializer(StrictSerializer):
    resident = number(1, MAX_BUDGET)
    prefix = number(1, MAX_BUDGET)


class ExceptionSerializer(RevisionSerializer):
    reason = reason_field()
    expires_on = serializers.DateField()
    ceilings = CeilingsSerializer(required=False, allow_null=True)


class StewardshipSerializer(StrictSerializer):
    owner = serializers.CharField(required=False)
    review_on = serializers.DateField(required=False)
    answers = AnswersSerializer(required=False)
    verification = serializers.ChoiceField(Rule.Verification.choices, required=False)


class PromoteSerializer(serializers.Serializer):
    release = serializers.IntegerField(min_value=1, max_value=MAX_NUMBER)
    reason = text(2_000)


class QueryTime(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> Any:
        # The + of an offset arrives as a space unless the caller escaped it.
        return super().to_internal_value(re.sub(r"(T\S+) (?=\d\d)", r"\1+", value))


class MomentSerializer(serializers.Serializer):
    at = QueryTime(required=False)


class ReasonSerializer(serializers.Serializer):
    reason = reason_field()


class RollbackSerializer(ReasonSerializer):
    leaving = serializers.IntegerField(
        required=False, help_text="Refuse unless this is the release that is live."
    )


class EmergencyRuleSerializer(serializers.Serializer):
    key = serializers.CharField()
    body = serializers.CharField(trim_whitespace=False)


class EmergencySerializer(ReasonSerializer):
    rule = EmergencyRuleSerializer()


class SecretSerializer(serializers.Serializer):
    secret = serializers.CharField()
