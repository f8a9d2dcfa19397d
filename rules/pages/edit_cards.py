"""An edit as a reviewer reads it."""

import json
from dataclasses import dataclass, field
from typing import Any

from django.utils.safestring import SafeString

from charter_client.catalogue import DEFAULT_LAYERS, RESIDENT_LAYERS, Rule
from governance.scanning.secrets import mask
from rules.checks.finding import Finding
from rules.pages.word_diff import value_diff, word_diff
from rules.review.edits import Edit

EDITS_A_PAGE = 100
LAYOUT = ("position", "gap", "continues", "tag_gap")
IN_HEADING = ("title", "priority", "layer")


@dataclass(frozen=True)
class EditCard:
    edit: Edit
    findings: list[Finding] = field(default_factory=list)

    @property
    def value(self) -> Any:
        return self.edit.after or self.edit.before

    @property
    def is_rule(self) -> bool:
        return isinstance(self.value, Rule)

    @property
    def title(self) -> str:
        return mask(getattr(self.value, "title", ""))

    @property
    def growth(self) -> int:
        before, after = self._bodies()
        return len(after) - len(before)

    @property
    def body(self) -> SafeString:
        return word_diff(*map(mask, self._bodies()))

    @property
    def moved(self) -> bool:
        return self.edit.op == "edit" and any(name in self.edit.altered for name in LAYOUT)

    @property
    def stays_resident(self) -> bool:
        """Whether its new priority means on demand, while its layer still means every turn."""
        priority = self.edit.altered.get("priority") if self.edit.op == "edit" else None
        on_demand = priority and DEFAULT_LAYERS[priority] not in RESIDENT_LAYERS
        return bool(on_demand and self.value.resident)

    @property
    def fields(self) -> list[tuple[str, SafeString]]:
        hidden = ("body", *LAYOUT, *(IN_HEADING if self.edit.op == "add" else ()))
        return [
            (name.replace("_", " "), value_diff(self._was(name), _shown(value)))
            for name, value in self.edit.altered.items()
            if name not in hidden
        ]

    def _was(self, name: str) -> str:
        return _shown(getattr(self.edit.before, name)) if self.edit.before else ""

    def _bodies(self) -> list[str]:
        return [getattr(side, "body", "") for side in (self.edit.before, self.edit.after)]


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        value = "\n".join(map(str, value))
    elif not isinstance(value, str) or value.isspace():
        value = json.dumps(value, ensure_ascii=False, indent=2)
    return mask(value)
