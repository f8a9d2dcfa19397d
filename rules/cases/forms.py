import json
from typing import Any

from django import forms

from rules.cases.assertions import KINDS, Assertion, InvalidAssertionError, validate
from rules.cases.shapes import MAX_ASSERTIONS, MAX_MESSAGE_CHARS
from rules.cases.uploads.objects import json_object
from rules.formats.errors import FormatError
from rules.pages.fields import ExactText, Lines


class VariablesField(ExactText):
    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return json.dumps(value, ensure_ascii=False) if value else ""
        return value

    def clean(self, value: Any) -> dict[str, Any]:
        try:
            return json_object(super().clean(value).strip() or "{}", "This")
        except FormatError as error:
            raise forms.ValidationError(str(error)) from error


class CaseForm(forms.Form):
    message = ExactText(rows=4, max_length=MAX_MESSAGE_CHARS, help_text="As a user would write it.")
    rules = Lines(help_text="The keys of the rules that it concerns and should load.")
    high_risk = forms.BooleanField(required=False, help_text="Losing one of its rules is an error.")
    regression = forms.BooleanField(required=False, help_text="It once went wrong.")
    title = forms.CharField(required=False, max_length=200)
    entry_point = forms.CharField(required=False, max_length=80)
    sources = Lines(help_text="The source types that are connected.")
    variables = VariablesField(rows=2, required=False, help_text='As JSON: {"city": "Ghent"}')


class AssertionForm(forms.Form):
    test = forms.ChoiceField(
        required=False,
        widget=forms.Select({"aria-label": "The answer"}),
        choices=[("", "(no assertion)")]
        + [
            (f"{prefix}{kind}", wording)
            for kind, wordings in KINDS.items()
            for prefix, wording in zip(("", "not-"), wordings, strict=True)
        ],
    )
    value = ExactText(rows=1, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["value"].widget.attrs["aria-label"] = "Value"

    @staticmethod
    def initial_for(assertion: Assertion) -> dict[str, str]:
        return {"test": f"{'not-' * assertion.negated}{assertion.kind}", "value": assertion.value}

    def clean(self) -> dict[str, Any]:
        test, value = self.cleaned_data.get("test"), self.cleaned_data.get("value", "")
        if not test:
            if value and not self.initial:
                raise forms.ValidationError("Choose what to assert about this value.")
            return {}
        try:
            assertion = Assertion(test.removeprefix("not-"), value, test.startswith("not-"))
            return {"assertion": validate(assertion)}
        except InvalidAssertionError as error:
            raise forms.ValidationError(str(error)) from error


AssertionForms = forms.formset_factory(AssertionForm, extra=3, max_num=MAX_ASSERTIONS)


class UploadForm(forms.Form):
    file = forms.FileField(allow_empty_file=True)
    rules = Lines(help_text="Optional: the keys of the rules for cases that name none.")
    message_variable = forms.CharField(
        required=False,
        max_length=80,
        help_text="Optional, for promptfoo: the variable that holds the user's message.",
    )
