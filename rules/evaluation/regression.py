"""A change against production, and the policy that can require it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from django.db import transaction
from django.db.models import Count, Max
from django.template.defaultfilters import pluralize
from django.utils import timezone

from charter_client.bundle_format import ASSEMBLY_SETTINGS
from charter_client.catalogue import Catalogue
from governance import language_model
from governance.audit.log import record
from governance.errors import ConflictError, ForbiddenError
from governance.roles import Actor, Permission
from rules.catalogue.prompts import lock
from rules.checks.finding import Finding
from rules.evaluation.models import Run, Trial
from rules.evaluation.runs import AUTOMATIC_CAP, begin, live_release, tests_of, trial_of
from rules.models import Change, Release, Waiver
from rules.models.releases import PRODUCTION
from rules.review.changes import lock_change
from rules.review.gate import Blocker, Gate
from rules.review.masking import masked


class Regression:
    """Where a change stands against production."""

    def __init__(self, gate: Gate) -> None:
        self.gate, self.change = gate, gate.change

    @cached_property
    def production(self) -> Release | None:
        return live_release(self.change.prompt, PRODUCTION)

    @cached_property
    def tests(self) -> dict:
        return tests_of(self.change.prompt).aggregate(count=Count("pk"), last=Max("updated_at"))

    @property
    def possible(self) -> bool:
        """A change of policy alone alters no answer, so the policy can always be switched off."""
        alters = any(e.kind != "settings" or e.key in ASSEMBLY_SETTINGS for e in self.gate.edits)
        return bool(self.change.is_open and alters and self.tests["count"] and self.production)

    @property
    def required(self) -> bool:
        return self.gate.before.settings.require_regression and self.possible

    @cached_property
    def run(self) -> Run | None:
        return self.change.runs.filter(cancelled=False).select_related("job").first()

    @property
    def current(self) -> Run | None:
        """The newest run, unless the edits, either release, the model or a case is newer."""
        run = self.run
        same = (
            run
            and run.edited_in == self.change.edited_in
            and run.release_id == self.change.prompt.head_id
            and self.production
            and run.production_id == self.production.pk
            and run.model == language_model.model()
            and self.tests["count"] == run.trials.filter(arm=Trial.Arm.TESTED, sample=0).count()
            and run.created_at >= self.tests["last"]
        )
        return run if same else None

    @property
    def acceptance(self) -> Waiver | None:
        return self.gate.waivers.get(_waiver_name(self.run)) if self.run else None


def regression_blockers(gate: Gate) -> Iterator[Blocker]:
    regression = Regression(gate)
    if not regression.required or gate.change.finding_data is None:
        return
    run = regression.current
    if run is None:
        how = "Start one." if language_model.configured() else language_model.HOW_TO_SET
        yield Blocker("finding", f"The policy requires a regression run against production. {how}")
    elif run.state == "running":
        yield Blocker("checking", "The regression run is under way.")
    elif run.state == "waiting":
        yield Blocker("finding", f"Regression run {run.pk} waits for someone to let it go on.")
    elif regression.acceptance:
        return
    elif run.broken:
        cases = f"{len(run.broken)} case{pluralize(len(run.broken))}"
        yield Blocker("finding", f"It breaks {cases}. Fix that, or have a reviewer accept it.")
    elif run.errors:
        yield Blocker("finding", "The regression run met errors. Run it again.")


@transaction.atomic
def start_regression(*, actor: Actor, change: Change, cap: int = 0) -> Run:
    actor.require(Permission.PROPOSE)
    gate = Gate(lock_change(change))
    if gate.change.finding_data is None:
        raise ConflictError("The checks are running. Nothing is sent to a model before they end.")
    if any(finding.check == "secret" for finding in gate.errors):
        raise ConflictError("This change holds a secret, which must not be sent to a model.")
    return _begin(actor, Regression(gate), cap)


def start_if_required(change: Change, before: Catalogue, after: Catalogue) -> Sequence[Finding]:
    """Called with the checks, so again whenever the edits or the head move."""
    wanted = before.settings.require_regression and language_model.configured()
    if wanted and masked(change.edit_data) == change.edit_data:
        with transaction.atomic():
            newest = lock(change.prompt_id).changes.get(pk=change.pk)
            regression = Regression(Gate(newest))
            same = newest.edited_in == change.edited_in
            if same and regression.possible and not regression.current:
                _begin(None, regression, AUTOMATIC_CAP)
    return ()


@transaction.atomic
def accept_regression(*, actor: Actor, run: Run, reason: str) -> None:
    """Let a change merge although its run did not pass, as when it alters answers on purpose."""
    actor.require(Permission.REVIEW)
    if run.change is None or run.state != "done":
        raise ConflictError("Only a finished regression run can be accepted.")
    gate = Gate(lock_change(run.change))
    if not gate.may_judge(actor.member_id):
        raise ForbiddenError("You edited this change, so another reviewer must accept its run.")
    if Regression(gate).current != run:
        raise ConflictError("This run is out of date. Run the regression again.")
    gate.change.waivers.create(
        prompt=run.prompt, finding=_waiver_name(run), by_id=actor.member_id, text=reason
    )
    own = actor.member_id in gate.editors
    record(actor, "regression.accepted", gate.change, run=run.pk, self_approved=own)


def _waiver_name(run: Run) -> str:
    return f"regression-{run.pk}"


def _begin(actor: Actor | None, regression: Regression, cap: int) -> Run:
    change = regression.change
    if regression.production is None or change.prompt.head is None:
        raise ConflictError("Production has no release yet, so there is nothing to compare with.")
    change.runs.filter(ended_at=None).update(ended_at=timezone.now(), cancelled=True)
    run = Run(
        kind=Run.Kind.REGRESSION,
        release=change.prompt.head,
        production=regression.production,
        change=change,
        edited_in=change.edited_in,
        cap=cap,
    )
    arms = (Trial.Arm.PRODUCTION, Trial.Arm.TESTED)
    trials = [trial_of(case, arm=arm) for case in tests_of(change.prompt) for arm in arms]
    return begin(actor, run, trials)
