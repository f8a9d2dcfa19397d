"""What a rule, scenario, tool or setting may hold, whichever way it arrives."""

from typing import Any

from rest_framework import serializers

from charter_client.catalogue import LAYERS, PHASES, PRIORITIES
from governance.api.fields import BoundedList, BoundedText
from rules.catalogue.names import validate_name, validate_tool_name, validate_variable_name

MAX_LIST = 1_000
MAX_BUDGET = 100_000_000


def text(limit: int | None, **options: Any) -> serializers.CharField:
    return BoundedText(max_length=limit, allow_blank=True, required=False, **options)


def texts(limit: int, **options: Any) -> serializers.ListField:
    child = serializers.CharField(max_length=limit, trim_whitespace=False, **options)
    return BoundedList(child=child, max_length=MAX_LIST, required=False)


def number(least: int, most: int) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=least, max_value=most, required=False)


def white_space(**options: Any) -> serializers.RegexField:
    return serializers.RegexField(
        r"\A\s*\Z", allow_blank=True, trim_whitespace=False, required=False, **options
    )


class StrictSerializer(serializers.Serializer):
    """Refuses unknown fields, so that a misspelt one is not dropped in silence."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := data.keys() - self.fields.keys()):
            raise serializers.ValidationError({name: ["Unknown field."] for name in unknown})
        return super().to_internal_value(data)


class RuleFieldsSerializer(StrictSerializer):
    key = serializers.CharField(validators=[validate_name])
    title = text(200)
    body = serializers.CharField(trim_whitespace=False, required=False)
    priority = serializers.ChoiceField(PRIORITIES, required=False)
    layer = serializers.ChoiceField(LAYERS, required=False)
    position = serializers.FloatField(min_value=-1e12, max_value=1e12, required=False)
    scenario = text(80, allow_null=True)
    triggers = texts(1_000)
    examples = texts(20_000)
    phase = serializers.ChoiceField(PHASES, required=False)
    replies = serializers.DictField(child=serializers.CharField(), required=False)
    source = text(500)  # type: ignore[assignment]
    expires_on = text(10)
    gap = white_space()
    continues = text(80)
    tag_gap = white_space(allow_null=True)

    def validate_body(self, body: str) -> str:
        if body.isspace():
            raise serializers.ValidationError("A rule needs some text.")
        return body

    def validate_scenario(self, key: str | None) -> str:
        return key or ""

    def validate_expires_on(self, day: Any) -> str:
        return day and serializers.DateField().to_internal_value(day).isoformat()


class ScenarioFieldsSerializer(StrictSerializer):
    key = serializers.CharField(validators=[validate_name])
    description = text(1_024)
    entry_points = texts(80)
    sources = texts(80)
    patterns = texts(1_000)
    examples = texts(20_000)
    least_tier = number(1, 3)
    risk = text(80)

    def validate_description(self, description: str) -> str:
        # It is printed as one line of the routing table, where a second could pass for a rule.
        return " ".join(description.split())


class ToolFieldsSerializer(StrictSerializer):
    key = serializers.CharField(validators=[validate_tool_name])
    description = text(10_000)
    schema = serializers.DictField(required=False)
    entry_points = texts(80)
    sources = texts(80)
    min_sources = number(0, 100)
    once = serializers.BooleanField(required=False)


class SettingsSerializer(StrictSerializer):
    resident_budget = number(1, MAX_BUDGET)
    prefix_budget = number(1, MAX_BUDGET)
    turn_budget = number(1, MAX_BUDGET)
    approvals = number(1, 10)
    safety_approvals = number(1, 10)
    require_regression = serializers.BooleanField(required=False)
    print_tags = serializers.BooleanField(required=False)
    variables = texts(80, validators=[validate_variable_name])
    turn_variables = texts(80, validators=[validate_variable_name])
    pools = BoundedList(
        child=serializers.CharField(max_length=80), min_length=3, max_length=3, required=False
    )
    max_iterations = BoundedList(child=number(1, 100), min_length=3, max_length=3, required=False)
    opening = white_space()
    ending = white_space()


class StewardedRuleSerializer(RuleFieldsSerializer):
    owner = serializers.CharField(required=False)
    review_on = serializers.DateField(required=False)
    # No edit sets these, but a rule that was read from the API may be sent back whole.
    introduced_on = serializers.DateField(read_only=True)
    verification = serializers.CharField(read_only=True)
    answers = serializers.DictField(read_only=True)


class EditSerializer(StrictSerializer):
    op = serializers.ChoiceField(["add", "edit", "retire"])
    rule = StewardedRuleSerializer(required=False)
    scenario = ScenarioFieldsSerializer(required=False)
    tool = ToolFieldsSerializer(required=False)
    settings = SettingsSerializer(required=False)

    def validate(self, edit: dict[str, Any]) -> dict[str, Any]:
        if len(edit) != 2:
            raise serializers.ValidationError("Give one of rule, scenario, tool and settings.")
        if "settings" in edit and edit["op"] != "edit":
            raise serializers.ValidationError("Settings can only be edited.")
        return edit


class EditListSerializer(serializers.Serializer):
    edits = EditSerializer(many=True)
