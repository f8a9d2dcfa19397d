"""The subject's own pages."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from governance.web.pages import errors_on
from memory import lines
from memory.erasure.erasing import erase
from memory.erasure.tombstones import LIFETIME
from memory.export import as_download, export
from memory.models import File
from memory.portal import actions, showing
from memory.portal.door import PortalRequest, portal_page, show
from memory.questions import waiting_for
from memory.upkeep import retention_days

FILES_A_PAGE = 20
VERSIONS_A_PAGE = 30
QUESTIONS_AT_ONCE = 3
ACCESSES_SHOWN = 60
MAX_TYPED = 20_000


class FactForm(forms.Form):
    text = forms.CharField(
        max_length=MAX_TYPED,
        error_messages={"required": "Write at least a word.", "max_length": "That is too long."},
    )


@portal_page
def facts(request: PortalRequest) -> HttpResponse:
    """A search comes by POST, which keeps its words out of addresses and so out of logs."""
    subject, query = request.subject, request.POST.get("q", "").strip()
    page = Paginator(showing.ordered_files(subject), FILES_A_PAGE).get_page(request.GET.get("page"))
    groups = showing.matching(subject, query) if query else [showing.group(file) for file in page]
    if request.htmx:
        return show(request, "groups", groups=groups, query=query, page=page)
    waiting = waiting_for(subject)
    questions = [showing.question(asked) for asked in waiting[:QUESTIONS_AT_ONCE]]
    more = waiting.count() - len(questions)
    return show(
        request, "facts", groups=groups, query=query, page=page, questions=questions, more=more
    )


@portal_page
def fact(request: PortalRequest, uid: UUID, digest: str) -> HttpResponse:
    file = actions.own_file(request.subject, uid)
    return show(request, "row", row=showing.rows(file)[lines.key(actions.find_line(file, digest))])


@portal_page
def edit(request: PortalRequest, uid: UUID, digest: str) -> HttpResponse:
    line = actions.find_line(actions.own_file(request.subject, uid), digest)
    sent = request.POST if request.method == "POST" else None
    form = FactForm(sent, initial={"text": showing.readable(line)})
    if form.is_valid():
        with errors_on(form):
            file, key = actions.correct(request.subject, uid, digest, form.cleaned_data["text"])
            if request.htmx:
                return show(request, "row", row=showing.rows(file)[key], saved=True)
            return _done(request, "Saved.")
    return _step(request, "edit", "Correct this", form=form, uid=uid, digest=digest)


@portal_page
def add(request: PortalRequest) -> HttpResponse:
    form = FactForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_on(form):
            actions.add(request.subject, form.cleaned_data["text"])
            return _done(request, "Saved.")
    return show(request, "add", form=form)


@portal_page
def forget(request: PortalRequest, uid: UUID, digest: str) -> HttpResponse:
    if request.method == "POST":
        actions.forget(request.subject, uid, digest)
        return _done(request, "Forgotten, here and in the history.")
    file = actions.own_file(request.subject, uid)
    line = actions.find_line(file, digest, in_history=True)
    shown = {"text": showing.readable(line), "also_under": showing.also_under(file, line)}
    return _step(request, "forget", "Forget this?", uid=uid, digest=digest, **shown)


@portal_page
def forget_group(request: PortalRequest, uid: UUID) -> HttpResponse:
    if request.method == "POST":
        actions.forget_group(request.subject, uid)
        return _done(request, "Forgotten, here and in the history.")
    return show(
        request, "forget_group", group=showing.group(actions.own_file(request.subject, uid))
    )


@require_POST
@portal_page
def answer(request: PortalRequest, question: int) -> HttpResponse:
    actions.answer(request.subject, question, request.POST.get("answer", ""))
    return _done(request, "Thank you. That is settled.")


@portal_page
def history(request: PortalRequest) -> HttpResponse:
    versions = File.history.filter(subject=request.subject).order_by("-history_id")
    page = Paginator(versions, VERSIONS_A_PAGE).get_page(request.GET.get("page"))
    return show(request, "history", page=page, events=showing.events(request.subject, page))


@portal_page
def privacy(request: PortalRequest) -> HttpResponse:
    return show(
        request,
        "privacy",
        copies=request.subject.exports.order_by("-pk"),
        uses=request.subject.accesses.order_by("-day", "who")[:ACCESSES_SHOWN],
        retention_days=retention_days(request.subject.tenant_id),
    )


@require_POST
@portal_page
def pause(request: PortalRequest) -> HttpResponse:
    actions.set_paused(request.subject, request.POST.get("paused") == "yes")
    return redirect("portal-privacy")


@require_POST
@portal_page
def download(request: PortalRequest) -> HttpResponse:
    return as_download(export(request.subject, actor=request.subject.actor))


@portal_page
def erase_everything(request: PortalRequest) -> HttpResponse:
    if request.method != "POST":
        return show(request, "erase", days=LIFETIME.days)
    receipt = erase(request.subject, actor=request.subject.actor)
    return show(request, "receipt", receipt=receipt, days=LIFETIME.days)


def _step(request: PortalRequest, name: str, heading: str, **context: Any) -> HttpResponse:
    """A form that takes a fact's place in the list, or has a page of its own without htmx."""
    if request.htmx:
        return show(request, name, **context)
    return show(request, "step", step=f"memory/portal/{name}.html", heading=heading, **context)


def _done(request: PortalRequest, message: str) -> HttpResponse:
    messages.success(request, message)
    # A refresh keeps the person's place in a long list.
    return HttpResponseClientRefresh() if request.htmx else redirect("portal")
