"""What one run of the checks looks at."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from charter_client.catalogue import Catalogue, Record, Rule

if TYPE_CHECKING:
    from charter_client.embeddings import Embedder


@dataclass(frozen=True)
class Scope:
    catalogue: Catalogue
    other: Catalogue | None = None
    """Another state of the prompt. What is the same in both need not be checked."""
    embedder: "Embedder | None" = None

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """The rules to check."""
        if self.other is None:
            return self.catalogue.rules
        others = self.other.rules_by_key
        return tuple(rule for rule in self.catalogue.rules if differ(rule, others.get(rule.key)))

    def texts(self) -> Iterator[tuple[str, tuple[str, ...], str]]:
        """Every text to check, in any field: where it is, the rule's key if any, and the text."""
        catalogue, other = self.catalogue, self.other
        for rule in self.rules:
            yield from _fields("this rule", (rule.key,), rule)
        for scenario in catalogue.scenarios:
            if other is None or scenario not in other.scenarios:
                yield from _fields(f"scenario {scenario.key}", (), scenario)
        for tool in catalogue.tools:
            if other is None or tool not in other.tools:
                yield from _fields(f"tool {tool.key}", (), tool)
        yield from _fields("the settings", (), catalogue.settings)


def differ(rule: Rule, other: Rule | None) -> bool:
    """Whether they differ in more than their place in the prompt."""
    if other is None:
        return True
    return rule != other and rule != replace(other, position=rule.position, gap=rule.gap)


def _fields(
    owner: str, keys: tuple[str, ...], record: Record
) -> Iterator[tuple[str, tuple[str, ...], str]]:
    for name, value in vars(record).items():
        for text in _strings(value):
            # No secret and no personal detail is shorter, and most fields are.
            if len(text) > 7:
                yield f"the {name.replace('_', ' ')} of {owner}", keys, text


def _strings(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, str):
        yield f"{name}: {value}" if name else value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield key
            # In a schema, it is the property's name that marks its default as a password.
            yield from _strings(item, name if key in ("default", "const", "enum") else key)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _strings(item, name)
