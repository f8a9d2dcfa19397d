from typing import NamedTuple

from rules.checks.language.directive import Directive
from rules.checks.language.force import Force


class Pair(NamedTuple):
    """Two directives, and how much proof it takes to call them opposed."""

    a: Directive
    b: Directive
    near: bool
    """False under different headings or triggers, where their words must agree closely."""
    sure: bool
    """Whether nothing may be guessed from words that agree only in part."""

    @property
    def are_demands(self) -> bool:
        return self.a.force is self.b.force is Force.REQUIRE

    @property
    def has_statement(self) -> bool:
        return self.a.clause.is_statement or self.b.clause.is_statement

    @property
    def are_plain(self) -> bool:
        return self.a.is_plain and self.b.is_plain
