"""Requests far past a limit are refused before the work of reading them is done."""

import json
from io import BytesIO

import pytest
from rest_framework import serializers

from governance.api.fields import BoundedList, BoundedText
from governance.api.parsers import MAX_VALUES, StrictJSONParser
from governance.errors import TooLargeError


def parse(value):
    return StrictJSONParser().parse(BytesIO(json.dumps({"value": value}).encode()))["value"]


def test_json_holds_up_to_a_million_values():
    assert len(parse([0] * (MAX_VALUES - 1))) == MAX_VALUES - 1
    with pytest.raises(TooLargeError, match="1,000,000 values"):
        parse([0] * MAX_VALUES)


def test_marks_inside_text_are_not_values():
    text = '\\",[{' * MAX_VALUES
    assert parse(text) == text


def test_a_long_list_is_refused_for_its_length_without_reading_its_items():
    field = BoundedList(child=serializers.IntegerField(), max_length=2)
    assert field.run_validation(["1", 2]) == [1, 2]
    with pytest.raises(serializers.ValidationError, match="no more than 2"):
        field.run_validation(["a", "b", "c"])


def test_long_text_is_refused_for_its_length_alone():
    field = BoundedText(max_length=2)
    assert field.run_validation(" ab ") == "ab"
    with pytest.raises(serializers.ValidationError) as refusal:
        field.run_validation("ab\ud800")
    assert refusal.value.get_codes() == ["max_length"]
