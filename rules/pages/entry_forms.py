"""The forms that edit a rule, a scenario, a tool or the settings."""

from typing import Any, ClassVar

from django import forms

from charter_client.catalogue import DEFAULT_LAYERS, LAYERS, PHASES, PRIORITIES
from rules.pages.fields import ExactText, Lines, Replies, Schema, choice, day
from rules.pages.pictures import LABELS

PRIORITY_HELP = (
    "P0-SEC is safety and P1-CORE a principle; both are sent on every turn. "
    "P2-SCENE loads with a scenario, and P3-EX on a trigger."
)


class EntryForm(forms.Form):
    kind: ClassVar[str]
    seldom_used: ClassVar[tuple[str, ...]] = ()

    def __init__(self, data: Any, current: dict[str, Any] | None) -> None:
        super().__init__(data, initial=current or {})
        self.current = current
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
    def usual_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.seldom_used]

    @property
    def other_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in self.seldom_used]


class RuleForm(EntryForm):
    kind = "rule"
    seldom_used = (
        *("layer", "scenario", "triggers", "examples", "replies"),
        *("phase", "source", "expires_on"),
    )

    body = ExactText(label="Text", rows=10)
    key = forms.CharField(help_text="A short name that never changes, such as refund-window.")
    title = forms.CharField(required=False)
    priority = choice(PRIORITIES, initial="P1-CORE", help_text=PRIORITY_HELP)
    layer = forms.ChoiceField(
        choices=[("", "Follow the priority"), *((name, LABELS[name]) for name in LAYERS)],
        required=False,
    )
    scenario = forms.CharField(required=False, help_text="The key of the scenario that loads it.")
    triggers = Lines(help_text="Regular expressions that load an L3 rule.")
    examples = Lines(help_text="Requests that should load an L3 rule.")
    replies = Replies(
        help_text="Given without a model when a trigger matches. Start each on a new line with "
        "its language's code, as in “en: Please call us.”"
    )
    phase = choice(PHASES, help_text="An answer rule waits until the final answer is written.")
    source = forms.CharField(required=False, help_text="Where an L4 fact comes from.")
    expires_on = day("Expires on", required=False)

    def __init__(self, data: Any, current: dict[str, Any] | None) -> None:
        follows = current and current["layer"] == DEFAULT_LAYERS[current["priority"]]
        super().__init__(data, current | {"layer": ""} if current and follows else current)

    def clean(self) -> dict[str, Any]:
        if not self.cleaned_data.get("layer") and "priority" in self.cleaned_data:
            self.cleaned_data["layer"] = DEFAULT_LAYERS[self.cleaned_data["priority"]]
        self.cleaned_data["expires_on"] = str(self.cleaned_data.get("expires_on") or "")
        return self.cleaned_data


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
