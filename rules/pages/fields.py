"""The fields that the forms about rules are made of."""

import json
import re
from io import BytesIO
from typing import Any

from django import forms
from rest_framework.exceptions import ParseError

from governance.api.parsers import StrictJSONParser


class ExactText(forms.CharField):
    """Keeps outer white space, and undoes the CRLF that browsers send for a line end."""

    def __init__(self, *, rows: int, **options: Any) -> None:
        super().__init__(strip=False, widget=forms.Textarea({"rows": rows}), **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class Structure(forms.Field):
    """A list or mapping that is typed as text, and has changed only if its value has."""

    def has_changed(self, initial: Any, data: Any) -> bool:
        try:
            return self.to_python(initial) != self.to_python(data)
        except forms.ValidationError:
            return True


class Lines(Structure):
    """A list, typed one item to a line."""

    def __init__(self, *, help_text: str = "", **options: Any) -> None:
        super().__init__(
            required=False,
            widget=forms.Textarea({"rows": 3}),
            help_text=f"{help_text} One per line.".lstrip(),
            **options,
        )

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(str, value)) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> list[str]:
        lines = (self.prepare_value(value) or "").splitlines()
        return [line.strip() for line in lines if line.strip()]


class Replies(Structure):
    """Texts by language, each typed after its code: `en: Please call us.`"""

    START = re.compile(r"^([a-z]{2,3}(?:-\w+)*): ", re.MULTILINE)

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea({"rows": 3}), **options)

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return "\n".join(f"{code}: {text}" for code, text in value.items())
        return value

    def to_python(self, value: Any) -> dict[str, str]:
        typed = (self.prepare_value(value) or "").replace("\r\n", "\n")
        stray, *parts = map(str.strip, self.START.split(typed.strip()))
        replies = dict(zip(parts[::2], parts[1::2], strict=True))
        if stray or 2 * len(replies) < len(parts):
            raise forms.ValidationError("Start each reply with a language code of its own: “en: ”.")
        return replies


class Schema(Structure):
    """A JSON object, held to the same limits as one sent to the API."""

    widget = forms.Textarea

    def prepare_value(self, value: Any) -> Any:
        return json.dumps(value, ensure_ascii=False, indent=2) if isinstance(value, dict) else value

    def to_python(self, value: Any) -> Any:
        try:
            return StrictJSONParser().parse(BytesIO((self.prepare_value(value) or "").encode()))
        except ParseError as error:
            raise forms.ValidationError(str(error)) from error


def prose(label: str, *, rows: int = 2, limit: int = 2_000, **options: Any) -> forms.CharField:
    widget = forms.Textarea({"rows": rows})
    return forms.CharField(label=label, max_length=limit, widget=widget, **options)


def day(label: str, **options: Any) -> forms.DateField:
    return forms.DateField(label=label, widget=forms.DateInput({"type": "date"}), **options)


def choice(values: Any, **options: Any) -> forms.ChoiceField:
    return forms.ChoiceField(choices=[(value, value) for value in values], **options)
