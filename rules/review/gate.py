"""Where a change stands, and what still keeps it from merging."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

from django.db.models import Q
from django.template.defaultfilters import pluralize
from django.utils import timezone

from charter_client.catalogue import Catalogue
from charter_client.render import entry_point_sizes, resident_text
from governance.models import Member
from governance.roles import Role
from governance.slots import Slot
from rules.checks.finding import Finding
from rules.models import BudgetException, Change, Review, Waiver
from rules.models.changes import QUESTIONS
from rules.review import policy
from rules.review.edits import Edit, apply, stale


@dataclass(frozen=True)
class Blocker:
    code: str
    message: str


@dataclass(frozen=True)
class Budget:
    before: int
    after: int
    budget: int

    @property
    def needs_exception(self) -> bool:
        return self.after > max(self.budget, self.before)


def budgets(before: Catalogue, after: Catalogue) -> dict[str, Budget]:
    limits = before.settings
    resident = Budget(len(resident_text(before)), len(resident_text(after)), limits.resident_budget)
    old, new = entry_point_sizes(before), entry_point_sizes(after)
    # Each entry point answers for itself, or one could grow in the shadow of a larger one.
    each = [Budget(old.get(name, old[""]), new[name], limits.prefix_budget) for name in new]
    largest = Budget(max(old.values()), max(new.values()), limits.prefix_budget)
    overruns = (budget for budget in each if budget.needs_exception)
    return {"resident": resident, "prefix": max(overruns, key=attrgetter("after"), default=largest)}


conditions: Slot[Callable[["Gate"], Iterable[Blocker]]] = Slot()
"""Further conditions for merging."""


class Gate:
    """A reading of one change at one moment. Make a new one after any write."""

    def __init__(self, change: Change) -> None:
        self.change = change
        self._holders: dict[Role, set[int]] = {}

    # What it does

    @cached_property
    def edits(self) -> list[Edit]:
        return self.change.edits

    @cached_property
    def before(self) -> Catalogue:
        return self.change.before

    @cached_property
    def after(self) -> Catalogue:
        return apply(self.before, self.edits)

    @cached_property
    def budgets(self) -> dict[str, Budget]:
        return budgets(self.before, self.after)

    @cached_property
    def stale(self) -> list[Edit]:
        return stale(self.before, self.edits)

    @cached_property
    def needs_answers(self) -> bool:
        return policy.writes_resident_text(self.edits)

    @property
    def missing_answers(self) -> list[str]:
        missing = [name for name in QUESTIONS if name not in self.change.answers]
        return missing if missing and self.needs_answers else []

    # Who may judge it

    @cached_property
    def editors(self) -> set[int]:
        return set(self.change.editors.values_list("pk", flat=True))

    def holders(self, role: Role) -> set[int]:
        if role not in self._holders:
            members = Member.objects.filter(tenant=self.change.prompt.tenant_id).lately(role)
            self._holders[role] = set(members.values_list("pk", flat=True))
        return self._holders[role]

    def may_judge(self, member_id: int, role: Role = Role.REVIEWER) -> bool:
        """Nobody judges what they edited, unless nobody else holds the role."""
        return member_id not in self.editors or self.holders(role) == {member_id}

    # What has been decided

    @cached_property
    def verdicts(self) -> list[Review]:
        reviews = self.change.reviews.filter(revision=self.change.revision)
        latest = {review.by_id: review for review in reviews.select_related("by__user")}
        return [review for review in latest.values() if self._stands(review)]

    def _stands(self, review: Review) -> bool:
        if self.change.is_open or self.change.flagged:
            return review.by_id in self.holders(Role.REVIEWER) and self.may_judge(review.by_id)
        return self.change.self_approved or review.by_id not in self.editors

    @property
    def approvals(self) -> list[Review]:
        return [review for review in self.verdicts if review.approves]

    @property
    def objections(self) -> list[Review]:
        return [review for review in self.verdicts if not review.approves]

    @property
    def approved(self) -> bool:
        return len(self.approvals) >= self.approvals_needed and not self.objections

    @cached_property
    def approvals_needed(self) -> int:
        others = len(self.holders(Role.REVIEWER) - self.editors)
        return max(1, min(policy.approvals_required(self.before, self.edits), others))

    @cached_property
    def waivers(self) -> dict[str, Waiver]:
        waivers = self.change.waivers.select_related("by__user")
        return {w.finding: w for w in waivers if not self.change.is_open or self.may_judge(w.by_id)}

    @cached_property
    def exceptions(self) -> list[BudgetException]:
        """Those in force, its own or an earlier change's, from an admin who may judge this one."""
        merged = Q(change__prompt=self.change.prompt, change__state=Change.State.MERGED)
        found = BudgetException.objects.filter(
            Q(change=self.change) | merged, expires_on__gte=timezone.localdate()
        )
        return [e for e in found if self.may_judge(e.by_id, Role.ADMIN)]

    @property
    def self_approved(self) -> bool:
        overruns = any(budget.needs_exception for budget in self.budgets.values())
        exceptions = [e for e in self.exceptions if overruns or self._own(e)]
        decisions = (*self.approvals, *self.waivers.values(), *exceptions)
        return any(decision.by_id in self.editors for decision in decisions)

    def _own(self, exception: BudgetException) -> bool:
        return exception.change_id == self.change.pk

    # What is still needed

    @cached_property
    def overruns(self) -> dict[str, Budget]:
        return {
            name: budget
            for name, budget in self.budgets.items()
            if budget.needs_exception
            and not any(e.ceilings.get(name, 0) >= budget.after for e in self.exceptions)
        }

    @cached_property
    def loosenings(self) -> dict[str, Any]:
        allowed = [item for e in self.exceptions if self._own(e) for item in e.loosens.items()]
        return dict(item for item in policy.loosened(self.edits).items() if item not in allowed)

    @property
    def needs_exception(self) -> bool:
        return bool(self.overruns or self.loosenings)

    @cached_property
    def errors(self) -> list[Finding]:
        return [
            finding
            for finding in self.change.findings
            if finding.severity == "error"
            and finding.check != "budget"
            and finding.id not in self.waivers
        ]

    @cached_property
    def blockers(self) -> list[Blocker]:
        if not self.change.is_open:
            return []
        further = (blocker for condition in conditions for blocker in condition(self))
        return [*self._content_blockers(), *self._decision_blockers(), *further]

    def _content_blockers(self) -> Iterator[Blocker]:
        if self.change.job and self.change.checks_failed:
            yield Blocker("checking", self.change.job.note)
        elif self.change.finding_data is None:
            yield Blocker("checking", "The checks are running.")
        elif not self.edits:
            yield Blocker("stale", "Nothing is left in this change. Add to it or close it.")
        if self.stale:
            keys = ", ".join(edit.key for edit in self.stale[:5])
            yield Blocker("stale", f"Another change has altered {keys}. Rebase this one.")
        if self.errors:
            checks = ", ".join(sorted({finding.check for finding in self.errors}))
            count = len(self.errors)
            yield Blocker("finding", f"Fix or waive {count} error{pluralize(count)} ({checks}).")
        if missing := self.missing_answers:
            which = f" Still missing: {', '.join(missing)}." if self.change.answers else ""
            yield Blocker("answers", f"New resident text needs the three answers.{which}")

    def _decision_blockers(self) -> Iterator[Blocker]:
        for name, budget in self.overruns.items():
            yield Blocker(
                "budget",
                f"It ends {budget.after - budget.budget:,} characters over the {name} budget of "
                f"{budget.budget:,}. Make room, or ask an admin for an exception.",
            )
        if self.loosenings:
            names = ", ".join(self.loosenings)
            yield Blocker("budget", f"It loosens {names}, which needs an admin's exception.")
        if objectors := [str(review.by) for review in self.objections]:
            yield Blocker("approval", f"Changes were requested by {', '.join(objectors)}.")
        elif not any(map(self.may_judge, self.holders(Role.REVIEWER))):
            yield Blocker(
                "approval",
                "It needs a reviewer who did not edit it, and the team has none. "
                "Add one, or have one person propose it again.",
            )
        elif (wanted := self.approvals_needed - len(self.approvals)) > 0:
            more = "more approval" if self.approvals else "approval"
            yield Blocker("approval", f"It needs {wanted} {more}{pluralize(wanted)}.")
