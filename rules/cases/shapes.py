"""What a case may hold, whichever way it arrives."""

import json
from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from governance.api.fields import BoundedList
from governance.api.problems import describe
from rules.cases.assertions import KINDS, Assertion, InvalidAssertionError, validate
from rules.catalogue.shapes import StrictSerializer, text, texts

MAX_CASES = 5_000
MAX_MESSAGE_CHARS = 20_000
MAX_ASSERTIONS = 50


class AssertionSerializer(StrictSerializer):
    kind = serializers.CharField(help_text=f"One of: {', '.join(KINDS)}.")
    value = text(None, trim_whitespace=False)
    negated = serializers.BooleanField(required=False)

    def to_internal_value(self, data: Any) -> Any:
        given = data.to_data() if isinstance(data, Assertion) else data
        # In a partial update, DRF requires no field at any depth.
        fields = {"kind": ""} | super().to_internal_value(given)
        try:
            return validate(Assertion(**fields)).to_data()
        except InvalidAssertionError as error:
            raise serializers.ValidationError([str(error)]) from error


class CaseFieldsSerializer(StrictSerializer):
    title = text(200)
    message = serializers.CharField(max_length=MAX_MESSAGE_CHARS)
    entry_point = text(80)
    sources = texts(80)
    variables = serializers.DictField(required=False)
    rules = texts(80)
    assertions = BoundedList(
        child=AssertionSerializer(),
        source="assertion_data",
        max_length=MAX_ASSERTIONS,
        required=False,
    )
    high_risk = serializers.BooleanField(required=False)
    regression = serializers.BooleanField(required=False)

    def validate_variables(self, variables: dict[str, Any]) -> dict[str, Any]:
        if len(json.dumps(variables, ensure_ascii=False)) > MAX_MESSAGE_CHARS:
            raise serializers.ValidationError(
                f"They hold {MAX_MESSAGE_CHARS:,} characters at most."
            )
        return variables

    def validate_rules(self, keys: list[str]) -> list[str]:
        return list(dict.fromkeys(keys))


def cleaned(shape: CaseFieldsSerializer, fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields under the model's names."""
    try:
        return shape.run_validation(dict(fields))
    except serializers.ValidationError as error:
        raise describe(error) from error
