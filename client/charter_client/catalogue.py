"""What a prompt is made of: rules, scenarios, tools and settings, as plain immutable values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

SAFETY = "P0-SEC"
DEFAULT_LAYERS = {
    SAFETY: "L0",
    "P1-CORE": "L1",
    "P2-SCENE": "L2",
    "P3-EX": "L3",
    "MEM": "L1",
    "EXT": "L1",
}
PRIORITIES = tuple(DEFAULT_LAYERS)
LAYERS = ("L0", "L1", "L2", "L3", "L4")
RESIDENT_LAYERS = ("L0", "L1")
PHASES = ("work", "answer")


class Record:
    """Conversion of a frozen dataclass to and from JSON values."""

    def to_data(self) -> dict[str, Any]:
        return {name: list(v) if isinstance(v, tuple) else v for name, v in vars(self).items()}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{name: tuple(v) if isinstance(v, list) else v for name, v in data.items()})


@dataclass(frozen=True, kw_only=True)
class Rule(Record):
    key: str
    body: str
    title: str = ""
    priority: str = "P1-CORE"
    layer: str = "L1"
    position: float = 0
    """Rules print in this order. It is fractional so that an insertion moves no neighbour."""
    scenario: str = ""
    triggers: tuple[str, ...] = ()
    """RE2 patterns that load an L3 rule."""
    examples: tuple[str, ...] = ()
    """Requests that should load an L3 rule."""
    phase: str = "work"
    replies: Mapping[str, str] = field(default_factory=dict)
    """Ready answers by language code, given without a model when a trigger matches."""
    source: str = ""
    expires_on: str = ""
    """An L4 fact's last day, as an ISO date."""
    gap: str = "\n\n"
    """The white space printed before the rule."""
    continues: str = ""
    """The rule whose line this one carries on; after any other, it starts a paragraph."""
    tag_gap: str | None = None
    """The white space after the priority tag, if the imported text had one."""

    @property
    def resident(self) -> bool:
        return self.layer in RESIDENT_LAYERS

    def to_data(self) -> dict[str, Any]:
        return {**vars(self), "triggers": list(self.triggers), "examples": list(self.examples)}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        values = {**_BLANK_RULE, **data}
        if len(values) > len(_BLANK_RULE) or "key" not in data or "body" not in data:
            raise TypeError(f"These are not the fields of a rule: {', '.join(data)}.")
        values["triggers"] = tuple(values["triggers"])
        values["examples"] = tuple(values["examples"])
        # As pickle does. A frozen `__init__` makes a call for each field, and is thrice as slow.
        rule = object.__new__(cls)
        object.__setattr__(rule, "__dict__", values)
        return rule


_BLANK_RULE = vars(Rule(key="", body=""))


@dataclass(frozen=True, kw_only=True)
class Scenario(Record):
    key: str
    description: str = ""
    entry_points: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    least_tier: int = 1
    risk: str = ""
    """The risk domain that entering this scenario reports, such as `medical`."""


@dataclass(frozen=True, kw_only=True)
class Tool(Record):
    key: str
    description: str = ""
    schema: Mapping[str, Any] = field(default_factory=lambda: {"type": "object"})
    entry_points: tuple[str, ...] = ()
    """Offered only at these entry points; everywhere if empty."""
    sources: tuple[str, ...] = ()
    """Offered only when one of these source types is connected."""
    min_sources: int = 0
    once: bool = False
    """Withdrawn once it has been called in a turn."""


@dataclass(frozen=True, kw_only=True)
class Settings(Record):
    resident_budget: int = 8_000
    prefix_budget: int = 20_000
    turn_budget: int = 20_000
    approvals: int = 1
    safety_approvals: int = 2
    require_regression: bool = False
    print_tags: bool = False
    variables: tuple[str, ...] = ()
    """Declared names whose values hold for a whole conversation."""
    turn_variables: tuple[str, ...] = ()
    """Declared names whose values change each turn, and so stay out of the prefix."""
    pools: tuple[str, ...] = ("light", "standard", "heavy")
    """The model pool of each tier, lowest first."""
    max_iterations: tuple[int, ...] = (4, 6, 8)
    opening: str = ""
    ending: str = ""
    """With `opening`, the white space around the imported text."""


@dataclass(frozen=True)
class Catalogue:
    """One state of a prompt. Rules are in order of position, the rest in order of key."""

    rules: tuple[Rule, ...] = ()
    scenarios: tuple[Scenario, ...] = ()
    tools: tuple[Tool, ...] = ()
    settings: Settings = field(default_factory=Settings)

    @cached_property
    def rules_by_key(self) -> dict[str, Rule]:
        return {rule.key: rule for rule in self.rules}

    def to_data(self) -> dict[str, Any]:
        return {
            "rules": [rule.to_data() for rule in self.rules],
            "scenarios": [scenario.to_data() for scenario in self.scenarios],
            "tools": [tool.to_data() for tool in self.tools],
            "settings": self.settings.to_data(),
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            rules=tuple(map(Rule.from_data, data["rules"])),
            scenarios=tuple(map(Scenario.from_data, data["scenarios"])),
            tools=tuple(map(Tool.from_data, data["tools"])),
            settings=Settings.from_data(data["settings"]),
        )
