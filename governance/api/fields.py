from typing import Any

from rest_framework import serializers


class BoundedList(serializers.ListField):
    """Refuses a list over `max_length` at once. DRF would validate every item first."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, list) and self.max_length and len(data) > self.max_length:
            self.fail("max_length", max_length=self.max_length)
        return super().to_internal_value(data)


class BoundedText(serializers.CharField):
    """Likewise for text, each character of which DRF would look at in Python."""

    def to_internal_value(self, data: Any) -> str:
        text = super().to_internal_value(data)
        if self.max_length and len(text) > self.max_length:
            self.fail("max_length", max_length=self.max_length)
        return text
