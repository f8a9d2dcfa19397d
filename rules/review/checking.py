"""Running the checks on a change: at once when it is small, otherwise as a job."""

from collections.abc import Callable, Iterable

from charter_client.catalogue import Catalogue
from charter_client.embeddings import load_embedder
from governance.jobs.queue import enqueue
from governance.models import Job
from governance.slots import Slot
from rules.checks.finding import Finding
from rules.checks.runner import run_checks
from rules.models import Change
from rules.review.edits import apply

INLINE_PROMPT_CHARS = 30_000
INLINE_EDIT_CHARS = 3_000

stored_checks: Slot[Callable[[Change, Catalogue, Catalogue], Iterable[Finding]]] = Slot()
"""Checks that need the database, each given the change and the catalogue before and after."""

slow_checks: Slot[Callable[[Change], bool]] = Slot()
"""Each says whether a stored check would take too long for a request."""


def is_quick_to_check(change: Change) -> bool:
    edited = sum(len(e.after.body) for e in change.edits if e.kind == "rule" and e.after)
    existing = sum(len(rule.body) for rule in change.before.rules)
    small = edited <= INLINE_EDIT_CHARS and existing <= INLINE_PROMPT_CHARS
    return small and not any(is_slow(change) for is_slow in slow_checks)


def start_checks(change: Change) -> None:
    """Call inside the transaction that saved the change's edits."""
    if is_quick_to_check(change):
        check(change)
        return
    change.finding_data = None
    title = f"Checking change {change.pk}"
    change.job = enqueue(
        check_job, tenant_id=change.prompt.tenant_id, title=title, change_id=change.pk
    )
    change.save(update_fields=["finding_data", "job"])


def check_job(job: Job, change_id: int) -> None:
    # Each revision starts a job, and only the newest has anything to do.
    for change in Change.objects.filter(pk=change_id, job=job):
        check(change)


def check(change: Change) -> None:
    before, embedder = change.before, load_embedder()
    after = apply(before, change.edits)
    findings = run_checks(after, previous=before, embedder=embedder)
    findings += [finding for more in stored_checks for finding in more(change, before, after)]
    change.finding_data = [finding.to_data() for finding in findings]
    change.by_words_alone = embedder is None
    if change.is_open:
        change.base = change.prompt.head
    # The edits may have been replaced meanwhile, and then have checks of their own coming.
    same = Change.objects.filter(pk=change.pk, edited_in=change.edited_in, state=change.state)
    same.update(
        finding_data=change.finding_data, by_words_alone=change.by_words_alone, base=change.base
    )
