"""The forms that edit a rule, a scenario, a tool or the settings."""

from typing import Any, ClassVar

from django import forms
from django.utils.html import format_html

from charter_client.catalogue import DEFAULT_LAYERS, LAYERS, PHASES, PRIORITIES
from rules.catalogue.keys import suggest_key
from rules.models import Prompt
from rules.pages.fields import ExactText, Lines, Replies, Schema, choice, day
from rules.pages.pictures import LABELS

KEY_HELP = "A short name that never changes. If left empty, it is made from the opening words."
PRIORITY_LABELS = {
    "P0-SEC": "safety, sent on every turn",
    "P1-CORE": "a principle, sent on every turn",
    "P2-SCENE": "loads with a scenario",
    "P3-EX": "detail or an example, loads on a trigger",
    "MEM": "about memory, sent on every turn",
    "EXT": "about fetching facts, sent on every turn",
}


class EntryForm(forms.Form):
    kind: ClassVar[str]
    seldom_used: ClassVar[tuple[str, ...]] = ()
    wanted_in: ClassVar[dict[str, str]] = {}
    """Fields that rules.css shows only for one layer, unless they hold a value or an error."""

    def __init__(self, data: Any, current: dict[str, Any] | None, prompt: Prompt) -> None:
        super().__init__(data, initial=current or {}, label_suffix="")
        self.current, self.prompt = current, prompt
        if current:
            self.fields.pop("key", None)
        # Only what this person altered is proposed, whatever has merged since the page loaded.
        for field in self.fields.values():
            field.show_hidden_initial = bool(current)

    def instruction(self) -> dict[str, Any]:
        fields = {n: v for n, v in self.cleaned_data.items() if n in self.changed_data}
        if self.current is None:
            given = {n: v for n, v in self.cleaned_data.items() if v not in (None, "")}
            return {"op": "add", self.kind: given}
        key = {"key": self.current["key"]} if "key" in self.current else {}
        return {"op": "edit", self.kind: key | fields}

    @property
    def usual_fields(self) -> list[tuple[forms.BoundField, str]]:
        return [self._with_layer(field) for field in self if field.name not in self.seldom_used]

    @property
    def other_fields(self) -> list[tuple[forms.BoundField, str]]:
        return [self._with_layer(field) for field in self if field.name in self.seldom_used]

    @property
    def other_fields_refused(self) -> bool:
        return any(name in self.errors for name in self.seldom_used)

    def _with_layer(self, field: forms.BoundField) -> tuple[forms.BoundField, str]:
        return field, "" if field.value() or field.errors else self.wanted_in.get(field.name, "")


class RuleForm(EntryForm):
    kind = "rule"
    seldom_used = ("title", "layer", "source", "expires_on", "replies", "phase")
    wanted_in = {
        "scenario": "L2",
        **dict.fromkeys(("triggers", "examples", "replies"), "L3"),
        **dict.fromkeys(("source", "expires_on"), "L4"),
    }

    body = ExactText(label="Text", rows=10)
    priority = forms.ChoiceField(
        choices=[(name, f"{name}: {PRIORITY_LABELS[name]}") for name in PRIORITIES],
        initial="P1-CORE",
    )
    scenario = forms.CharField(
        required=False,
        widget=forms.TextInput({"list": "scenarios"}),
        help_text="The key of the scenario that loads it.",
    )
    examples = Lines(help_text="Requests that should load it.")
    triggers = Lines(help_text="Regular expressions that load it.")
    key = forms.CharField(required=False, help_text=KEY_HELP)
    title = forms.CharField(required=False)
    layer = forms.ChoiceField(
        choices=[("", "Follow the priority"), *((name, LABELS[name]) for name in LAYERS)],
        required=False,
    )
    source = forms.CharField(required=False, help_text="Where the fact comes from.")
    expires_on = day("Expires on", required=False)
    replies = Replies(
        help_text="Given without a model when a trigger matches. Start each on a new line with "
        "its language's code, as in “en: Please call us.”"
    )
    phase = choice(PHASES, help_text="An answer rule waits until the final answer is written.")

    def __init__(self, data: Any, current: dict[str, Any] | None, prompt: Prompt) -> None:
        follows = current and current["layer"] == DEFAULT_LAYERS[current["priority"]]
        super().__init__(data, current | {"layer": ""} if current and follows else current, prompt)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not data.get("layer") and "priority" in data:
            data["layer"] = DEFAULT_LAYERS[data["priority"]]
        if data.get("key") == "" and "body" in data:
            data["key"] = suggest_key(self.prompt, data["body"])
            self["key"].help_text = format_html(
                "A short name that never changes. If left empty, it is <code>{}</code>.",
                data["key"],
            )
        data["expires_on"] = str(data.get("expires_on") or "")
        return data


class ScenarioForm(EntryForm):
    kind = "scenario"
    seldom_used = ("sources", "least_tier", "risk")

    key = forms.CharField(help_text="A short name that never changes, such as billing.")
    description = forms.CharField(help_text="One line. It is resident, in the routing table.")
    examples = Lines(help_text="Requests that belong to this scenario.")
    entry_points = Lines(help_text="Surfaces on which it always loads.")
    patterns = Lines(help_text="Regular expressions that load it.")
    sources = Lines(help_text="Source types that load it when connected.")
    least_tier = forms.IntegerField(min_value=1, max_value=3, initial=1)
    risk = forms.CharField(label="Risk domain", required=False)


class ToolForm(EntryForm):
    kind = "tool"
    seldom_used = ("entry_points", "sources", "min_sources", "once")

    key = forms.CharField(label="Name")
    description = ExactText(rows=3)
    schema = Schema(initial={"type": "object", "properties": {}})
    entry_points = Lines(help_text="Offer it only on these surfaces.")
    sources = Lines(help_text="Offer it only when one of these source types is connected.")
    min_sources = forms.IntegerField(label="Least number of sources", min_value=0, initial=0)
    once = forms.BooleanField(label="Withdraw it once called in a turn", required=False)


class SettingsForm(EntryForm):
    kind = "settings"
    seldom_used = ("print_tags", "variables", "turn_variables", "pools", "max_iterations")

    resident_budget = forms.IntegerField(help_text="Characters sent on every turn.")
    prefix_budget = forms.IntegerField(help_text="Characters that one entry point may add.")
    turn_budget = forms.IntegerField(help_text="Characters that one message may pull in.")
    approvals = forms.IntegerField()
    safety_approvals = forms.IntegerField(label="Approvals for safety rules")
    require_regression = forms.BooleanField(label="Require a regression run", required=False)
    print_tags = forms.BooleanField(label="Print priority tags, with a legend", required=False)
    variables = Lines(help_text="Names of {{variables}} that hold for a whole conversation.")
    turn_variables = Lines(label="Per-turn variables")
    pools = Lines(label="Model pools", help_text="For the three tiers, lowest first.")
    max_iterations = Lines(label="Iteration caps", help_text="For the three tiers.")


FORMS: dict[str, type[EntryForm]] = {
    form.kind: form for form in (RuleForm, ScenarioForm, ToolForm, SettingsForm)
}
