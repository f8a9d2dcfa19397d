"""Keeping a stored report for each change, and one for the prompt as it stands."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, Max

from charter_client.catalogue import Catalogue
from charter_client.embeddings import load_embedder
from governance.jobs.queue import enqueue
from governance.models import Job
from rules.checks.finding import Finding
from rules.coverage.comparison import compare
from rules.coverage.models import Report
from rules.coverage.samples import samples_of
from rules.coverage.savings import leaves_residency, measure_load
from rules.models import Change, Prompt
from rules.releases.publishing import count_tokens
from rules.review.checking import check

INLINE_CASES = 25


def has_many_cases(change: Change) -> bool:
    return change.prompt.cases.count() > INLINE_CASES


def check_coverage(change: Change, before: Catalogue, after: Catalogue) -> list[Finding]:
    basis = _basis(change.prompt, change)
    comparison = compare(before, after, samples_of(change.prompt), load_embedder())
    load = None
    if leaves_residency(before, after):
        best = comparison.shifts[0]
        load = measure_load(before, after, (best.before, best.after), count_tokens).to_data()
    # Newer edits have a report of their own coming, which a slow job must not overwrite.
    if Change.objects.filter(pk=change.pk, edited_in=change.edited_in).exists():
        scored = {"basis": basis, "figures": comparison.to_data(), "load": load}
        Report.objects.update_or_create(prompt=change.prompt, change=change, defaults=scored)
    return list(comparison.findings())


def current_report(prompt: Prompt, change: Change | None = None) -> Report:
    """The stored report, with a job under way if it is out of date."""
    report = Report.objects.select_related("job").filter(prompt=prompt, change=change).first()
    if report is None:
        report = Report.objects.get_or_create(prompt=prompt, change=change)[0]
    if not report.scoring and _is_out_of_date(report, prompt, change):
        with transaction.atomic():
            report.job = enqueue(
                rescore, tenant_id=prompt.tenant_id, title="Scoring coverage", report_id=report.pk
            )
            report.save(update_fields=["job"])
    return report


def rescore_open_changes(*, prompt: Prompt, **_: object) -> None:
    for change in prompt.changes.filter(state=Change.State.OPEN).defer("edit_data"):
        current_report(prompt, change)


def rescore(job: Job, report_id: int) -> None:
    report = Report.objects.get(pk=report_id)
    prompt, change = report.prompt, report.change
    if not _is_out_of_date(report, prompt, change):
        return
    if change:
        check(change)
    else:
        report.basis = _basis(prompt, None)
        comparison = compare(Catalogue(), prompt.catalogue, samples_of(prompt), load_embedder())
        report.figures = comparison.to_data()
        report.save(update_fields=["basis", "figures"])
    # Cases that were added meanwhile found this job under way, and started no other.
    rescore(job, report_id)


def with_cases(prompt: Prompt, misses: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each miss with its case in place of the id, less those whose case has been deleted."""
    cases = prompt.cases.in_bulk([miss["case"] for miss in misses])
    return [miss | {"case": cases[miss["case"]]} for miss in misses if miss["case"] in cases]


def _is_out_of_date(report: Report, prompt: Prompt, change: Change | None) -> bool:
    if change and not (change.is_open and change.finding_data is not None):
        return False
    return report.basis != _basis(prompt, change)


def _basis(prompt: Prompt, change: Change | None) -> str:
    cases = prompt.cases.aggregate(count=Count("pk"), last=Max("updated_at"))
    return f"{change.edited_in if change else prompt.head_id} {cases['count']} {cases['last']}"
