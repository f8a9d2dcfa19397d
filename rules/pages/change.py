"""The change page: what changed, what it costs, what is wrong and what is still needed."""

from collections import Counter, defaultdict
from operator import attrgetter
from typing import Any

from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from governance.alerts.announcing import members_from
from governance.errors import NotFoundError
from governance.models import Member
from governance.roles import Role
from governance.web.pages import PageRequest, errors_on, page
from rules.checks.finding import Finding
from rules.models import Change, Prompt
from rules.models.changes import QUESTIONS
from rules.models.releases import PRODUCTION
from rules.pages.change_forms import ACTIONS, ChangeForm
from rules.pages.edit_cards import EDITS_A_PAGE, EditCard
from rules.pages.frame import change_panels, page_of, prompt_page, render_prompt_page
from rules.pages.pictures import resident_bars
from rules.releases.provenance import holds
from rules.review.edits import Edit
from rules.review.gate import Gate
from rules.review.merging import may_go_live
from rules.review.policy import safety_losses

MARGINS = {("settings", "opening"), ("settings", "ending")}
"""The white space around an imported text, which is worth a card only when nothing else changes."""


@prompt_page()
def change_list(request: PageRequest, prompt: Prompt) -> HttpResponse:
    changes = prompt.changes.select_related("author__user", "release").defer(*Change.BULKY)
    page = page_of(request, changes.order_by(F("ended_at").desc(nulls_first=True), "-pk"), 50)
    return render_prompt_page(request, prompt, "rules/changes.html", tab="changes", page=page)


@page()
def change_page(request: PageRequest, id: int) -> HttpResponse:
    change = _find(request, id)
    if request.htmx:
        return HttpResponse(status=204) if _working(change) else HttpResponseClientRefresh()
    return _render(request, Gate(change))


@page()
@require_POST
def change_action(request: PageRequest, id: int, name: str) -> HttpResponse:
    change = _find(request, id)
    if name not in ACTIONS:
        raise NotFoundError("There is no such action.")
    action = ACTIONS[name]
    request.actor.require(action.permission)
    form = action.form(Gate(change), request.POST.copy(), auto_id=f"{name}_%s")
    if form.is_valid():
        with errors_on(form):
            result = action.write(actor=request.actor, change=change, **form.arguments())
            return redirect(result if isinstance(result, Change) else change)
    gate = Gate(_find(request, id))
    # The page now shows the newest revision, so sending the form again is about that one.
    form.data["revision"] = gate.change.revision  # type: ignore[index]
    return _render(request, gate, {name: form})


def _find(request: PageRequest, id: int) -> Change:
    changes = Change.objects.select_related("prompt__head", "author__user", "job", "release")
    # Read when wanted: a poll for the checks' progress does without.
    return changes.defer("edit_data").find(request.actor, pk=id)


def _working(change: Change) -> bool:
    return change.finding_data is None and bool(change.job and change.job.unfinished)


def _render(
    request: PageRequest, gate: Gate, refused: dict[str, ChangeForm] | None = None
) -> HttpResponse:
    change, actor = gate.change, request.actor
    forms = {name: action.form(gate, auto_id=f"{name}_%s") for name, action in ACTIONS.items()}
    before, after = resident_bars(gate.before, gate.after)
    edits, findings = _edits_and_findings(gate)
    page = page_of(request, edits, EDITS_A_PAGE)
    production = change.prompt.releases.filter(environments__name=PRODUCTION).first()
    return render_prompt_page(
        request,
        change.prompt,
        "rules/change/page.html",
        tab="changes",
        status=400 if refused else 200,
        change=change,
        gate=gate,
        forms=forms | (refused or {}),
        refusals=[error for form in (refused or {}).values() for error in form.non_field_errors()],
        page=page,
        cards=[EditCard(edit, findings.get((edit.kind, edit.key), [])) for edit in page],
        tally=Counter(edit.op for edit in edits),
        general_findings=findings.get(None, []),
        before=before,
        after=after,
        growth=after.total - before.total,
        working=_working(change),
        answers=[(text, change.answers.get(name)) for name, text in QUESTIONS.items()],
        discussion=_discussion(change),
        live_in=production if production and change.release and holds(production, change) else None,
        safety_losses=safety_losses(gate.edits),
        staged=next((each for each in change.releases.all() if each != change.release), None),
        unanswered=change.is_open and gate.missing_answers,
        whom_to_ask=_whom_to_ask(gate),
        is_editor=actor.member_id in gate.editors,
        alone=gate.holders(Role.REVIEWER) == {actor.member_id},
        may_review=gate.may_judge(actor.member_id),
        may_except=gate.may_judge(actor.member_id, Role.ADMIN),
        approved=any(review.by_id == actor.member_id for review in gate.approvals),
        may_go_live=change.is_open and may_go_live(actor, gate),
        panels=[panel(request, gate) for panel in change_panels],
    )


def _edits_and_findings(gate: Gate) -> tuple[list[Edit], dict[Any, list[Finding]]]:
    """The edits, those with errors first, and findings by their edit's kind and key, or None."""
    edited = {edit.key for edit in gate.edits if edit.kind == "rule"}
    beside, faulty = defaultdict(list), set()
    for finding in gate.change.findings:
        if (finding.check, finding.severity) != ("budget", "error"):
            place = next((("rule", key) for key in finding.rules if key in edited), None)
            beside[place].append(finding)
            if finding.severity == "error":
                faulty.add(place)
    shown = [e for e in gate.edits if (e.kind, e.key) not in MARGINS] or gate.edits
    return sorted(shown, key=lambda edit: (edit.kind, edit.key) not in faulty), beside


def _whom_to_ask(gate: Gate) -> dict[str, list[Member]]:
    def judges(role: Role) -> list[Member]:
        members = members_from(role, gate.change.prompt.tenant_id).select_related("user")
        return [member for member in members if gate.may_judge(member.pk, role)]

    whom = {}
    if (gate.change.is_open or gate.change.flagged) and not gate.approved:
        done = {review.by_id for review in gate.approvals}
        whom["approve"] = [member for member in judges(Role.REVIEWER) if member.pk not in done]
    if gate.change.is_open and gate.needs_exception:
        whom["grant an exception"] = judges(Role.ADMIN)
    return whom


def _discussion(change: Change) -> list[Any]:
    kinds: list[Any] = [change.comments, change.reviews, change.waivers, change.exceptions]
    statements = (statement for kind in kinds for statement in kind.select_related("by__user"))
    return sorted(statements, key=attrgetter("at"))
