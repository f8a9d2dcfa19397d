"""What one run of the checks looks at."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from charter_client.catalogue import Catalogue, Rule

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
        return tuple(rule for rule in self.catalogue.rules if _differ(rule, others.get(rule.key)))


def _differ(rule: Rule, other: Rule | None) -> bool:
    """Whether they differ in more than their place in the prompt."""
    if other is None:
        return True
    return rule != other and rule != replace(other, position=rule.position, gap=rule.gap)
