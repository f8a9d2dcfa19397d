"""A stored load, priced under the assumptions that the reader chose."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django.conf import settings
from rest_framework import serializers

from charter_client.cache_impact import HIT_RATE
from charter_client.providers.models import find_model
from governance.api.problems import describe
from rules.coverage.models import Report
from rules.coverage.savings import Load, savings

ASSUMED_MODEL = "claude"
ASSUMED_PRICE = 3


def _amount(most: int, **options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(
        None, None, min_value=Decimal(0), max_value=Decimal(most), coerce_to_string=False, **options
    )


class AssumptionsSerializer(serializers.Serializer):
    model = serializers.CharField(max_length=200, required=False)
    price = _amount(1_000_000, default=ASSUMED_PRICE, help_text="Of a million input tokens.")
    hit_rate = _amount(1, default=HIT_RATE, help_text="The share of turns with a cached prefix.")


def priced(report: Report, query: Mapping[str, Any]) -> dict[str, Any] | None:
    given = AssumptionsSerializer(data=query)
    if not given.is_valid():
        raise describe(serializers.ValidationError(given.errors))
    if report.load is None:
        return None
    chosen = given.validated_data
    name = chosen.get("model") or settings.LANGUAGE_MODEL["model"] or ASSUMED_MODEL
    model, price, hit_rate = find_model(name), float(chosen["price"]), float(chosen["hit_rate"])
    result = savings(Load.from_data(report.load), model, price=price, hit_rate=hit_rate)
    assumptions = {
        "model": name,
        "price": price,
        "hit_rate": hit_rate,
        "cache_read": model.read,
        "cache_write": model.write,
        "cache_min_tokens": model.min_tokens,
    }
    return vars(result) | report.load | assumptions | {"costs_more": result.costs_more}
