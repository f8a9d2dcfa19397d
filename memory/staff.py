"""Pages for members: how much is held, and never what."""

from datetime import datetime, time, timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Max, Q, Sum
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from charter_client.embeddings import model_is_present
from governance.models import AuditEvent
from governance.roles import Actor, Permission
from governance.web.pages import PageRequest, errors_on, page, render_page
from memory import upkeep
from memory.erasure.erasing import erase_subject
from memory.export import MAX_REASON, as_download, export_subject
from memory.models import File, Question, Subject

SUBJECTS_A_PAGE = 25
EVENTS_SHOWN = 10
ERASURES_AND_EXPORTS = (
    "subject.erased",
    "subject.exported",
    "memory.deleted",
    "memory.expired",
    "memory.erasure_reapplied",
)
CHARTED_DAYS = 30


class SubjectForm(forms.Form):
    subject = forms.CharField(
        label="Subject's id", strip=False, help_text="Exactly as your application sends it."
    )


class EraseForm(SubjectForm):
    sure = forms.BooleanField(label="I understand that this cannot be undone", label_suffix="")


class ExportForm(SubjectForm):
    reason = forms.CharField(
        max_length=MAX_REASON, help_text="The person sees this, with your name, on their own page."
    )


class RetentionForm(forms.Form):
    days = forms.IntegerField(
        label="Days since the last write", required=False, help_text="Leave it empty for no limit."
    )


@page()
def overview(request: PageRequest) -> HttpResponse:
    actor = request.actor
    subjects = Subject.objects.visible_to(actor).exclude(checksum=None).only("digest", "paused")
    listed = Paginator(subjects.order_by("-pk"), SUBJECTS_A_PAGE).get_page(request.GET.get("page"))
    events = AuditEvent.objects.visible_to(actor).filter(action__in=ERASURES_AND_EXPORTS)
    return render_page(
        request,
        "memory/overview.html",
        title="Memory",
        page=listed,
        subjects=_sizes(list(listed)),
        totals=_totals(actor),
        has_model=model_is_present(),
        retention_days=upkeep.retention_days(actor.tenant_id),
        events=events.order_by("-at")[:EVENTS_SHOWN],
        chart=_writes_a_day(actor),
    )


@page(Permission.ADMINISTER)
def erase(request: PageRequest) -> HttpResponse:
    form = EraseForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            receipt = erase_subject(form.cleaned_data["subject"], actor=request.actor)
            if receipt.reference:
                erased = f"Erased subject {receipt.reference}. Files removed: {receipt.files:,}."
                messages.success(request, erased)
                return redirect("memory")
            form.add_error("subject", "Nothing is held about a subject with this id.")
    intro = (
        "This removes every file, version and question. It does not reach your application's "
        "transcripts or model providers' copies."
    )
    return _form_page(request, form, "Erase a subject", intro, submit="Erase", destructive=True)


@page(Permission.ADMINISTER)
def export(request: PageRequest) -> HttpResponse:
    form = ExportForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            subject_id, reason = form.cleaned_data["subject"], form.cleaned_data["reason"]
            return as_download(export_subject(subject_id, reason, actor=request.actor))
    intro = "For an access request: one file with everything that is held about the person."
    return _form_page(request, form, "Export a subject", intro, submit="Download")


@page(Permission.ADMINISTER)
def retention(request: PageRequest) -> HttpResponse:
    sent = request.POST if request.method == "POST" else None
    form = RetentionForm(sent, initial={"days": upkeep.retention_days(request.actor.tenant_id)})
    if form.is_valid():
        with errors_on(form):
            upkeep.set_retention(form.cleaned_data["days"], actor=request.actor)
            return redirect("memory")
    intro = "Each night, files and earlier versions that are older than this are deleted for good."
    return _form_page(request, form, "Retention period", intro, submit="Save")


def _form_page(
    request: PageRequest, form: forms.Form, title: str, intro: str, **button: Any
) -> HttpResponse:
    template = "governance/form.html"
    return render_page(request, template, title=title, form=form, intro=intro, **button)


def _totals(actor: Actor) -> dict[str, Any]:
    totals = File.objects.visible_to(actor).aggregate(
        files=Count("pk"),
        bytes=Sum("size", default=0),
        archived=Count("pk", filter=Q(state=File.State.ARCHIVED)),
        unindexed=Count("pk", filter=Q(unindexed=True)),
    )
    return totals | Question.objects.visible_to(actor).aggregate(
        questions=Count("pk"), conflicts=Count("pk", filter=Q(kind=Question.Kind.CONFLICT))
    )


def _sizes(subjects: list[Subject]) -> list[dict[str, Any]]:
    files = File.objects.filter(subject__in=subjects).values("subject")
    rows = files.annotate(files=Count("pk"), bytes=Sum("size"), written=Max("updated_at"))
    sizes = {row["subject"]: row for row in rows}
    questions = dict(files.annotate(count=Count("questions")).values_list("subject", "count"))
    return [
        {**sizes.get(s.pk, {}), "subject": s, "questions": questions.get(s.pk, 0)} for s in subjects
    ]


def _writes_a_day(actor: Actor) -> dict[str, Any]:
    writes = AuditEvent.objects.visible_to(actor).filter(action="memory.written")
    today = timezone.make_aware(datetime.combine(timezone.localdate(), time.min))
    days = [today - timedelta(days=n) for n in reversed(range(CHARTED_DAYS))]
    # A count for each day, as grouping by date would have SQLite call Python for every row.
    counts = [writes.filter(at__gte=day, at__lt=day + timedelta(days=1)).count() for day in days]
    return {
        "type": "bar",
        "labels": [f"{day.day} {day:%b}" for day in days],
        "series": [{"label": "Writes", "data": counts}],
    }
