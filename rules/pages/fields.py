"""Form fields for text that is kept exactly."""

from typing import Any

from django import forms


class ExactText(forms.CharField):
    """Keeps outer white space, and undoes the CRLF that browsers send for a line end."""

    def __init__(self, *, rows: int, **options: Any) -> None:
        super().__init__(strip=False, widget=forms.Textarea({"rows": rows}), **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class Lines(forms.Field):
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

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


def prose(label: str, *, rows: int = 2, limit: int = 2_000, **options: Any) -> forms.CharField:
    widget = forms.Textarea({"rows": rows})
    return forms.CharField(label=label, max_length=limit, widget=widget, **options)


def day(label: str, **options: Any) -> forms.DateField:
    return forms.DateField(label=label, widget=forms.DateInput({"type": "date"}), **options)


def choice(values: Any, **options: Any) -> forms.ChoiceField:
    return forms.ChoiceField(choices=[(value, value) for value in values], **options)
