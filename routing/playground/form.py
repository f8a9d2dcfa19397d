from collections.abc import Iterable, Mapping
from typing import Any

from django import forms

from charter_client import Memory
from charter_client.catalogue import Catalogue
from charter_client.keywords import terms
from charter_client.providers.requests import BUILDERS
from charter_client.render import deferred, entry_points
from routing.delivery.assemble import MAX_TEXT
from rules.pages.fields import ExactText, choice

VARIABLE = "variable-{}"
SAMPLE_SNAPSHOT = """\
profile.md:
- Name is Robin, a made-up person
- Lives in Ghent

preferences.md:
- Likes short answers

Other files:
- topics/travel.md: Cycles to work"""
SAMPLE_LINES = ("topics/travel.md: Cycles to work, and takes the train when it rains",)
PHASES = [("work", "Work: calling tools"), ("answer", "Answer: the final reply")]
USUAL = {"phase": "work", "memory": "", "api": "anthropic", "model": ""}
"""The fields that are seldom changed, and so stay folded away."""


class TurnForm(forms.Form):
    version = forms.ChoiceField(
        label="Release or change",
        error_messages={"invalid_choice": "That one is no longer available. Choose another."},
    )
    message = ExactText(rows=3, required=False, max_length=MAX_TEXT)
    # Not choice fields: what one version offered may be unknown to the next one tried.
    entry_point = forms.CharField(required=False, widget=forms.Select)
    sources = forms.Field(
        label="Connected sources", required=False, widget=forms.CheckboxSelectMultiple
    )
    phase = forms.ChoiceField(choices=PHASES)
    memory = forms.ChoiceField(
        choices=[("", "None"), ("sample", "A made-up person's")],
        required=False,
        help_text="Real memory is never shown here.",
    )
    api = choice(BUILDERS, label="Provider")
    model = forms.CharField(
        required=False, max_length=200, help_text="Its id decides where the cache marks go."
    )

    def __init__(self, data: Any, versions: Mapping[str, str], catalogue: Catalogue) -> None:
        super().__init__(data, label_suffix="")
        fields: dict[str, Any] = self.fields
        fields["version"].choices = list(versions.items())
        named = [name for name in entry_points(catalogue) if name]
        fields["entry_point"].widget.choices = [("", "Any other"), *_choices(named)]
        sources = {name for scenario in catalogue.scenarios for name in scenario.sources}
        sources |= {name for tool in catalogue.tools for name in tool.sources}
        fields["sources"].widget.choices = _choices(sources)
        if not named:
            del fields["entry_point"]
        if not sources:
            del fields["sources"]
        if not any(map(deferred, catalogue.rules)):
            del fields["phase"]
        self._declared = (*catalogue.settings.variables, *catalogue.settings.turn_variables)
        for name in self._declared:
            fields[VARIABLE.format(name)] = forms.CharField(
                label=_placeholder(name), required=False, max_length=10_000
            )

    @property
    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in USUAL]

    @property
    def folded_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in USUAL]

    @property
    def is_unusual(self) -> bool:
        return any(field.value() != USUAL[field.name] for field in self.folded_fields)

    def sample(self) -> dict[str, Any]:
        """The part of the request that a sample keeps. A blank variable stays a placeholder."""
        given = self.cleaned_data
        return {
            "message": given["message"],
            "entry_point": given.get("entry_point", ""),
            "sources": given.get("sources") or [],
            "variables": {n: given[VARIABLE.format(n)] or _placeholder(n) for n in self._declared},
        }

    def request(self) -> dict[str, Any]:
        return self.sample() | {
            name: self.cleaned_data.get(name, USUAL[name]) for name in ("phase", "api", "model")
        }

    def sample_memory(self) -> Memory | None:
        if not self.cleaned_data["memory"]:
            return None
        words = set(terms(self.cleaned_data["message"]))
        return Memory(SAMPLE_SNAPSHOT, tuple(s for s in SAMPLE_LINES if words & set(terms(s))))


def _choices(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(names)]


def _placeholder(name: str) -> str:
    return f"{{{{{name}}}}}"
