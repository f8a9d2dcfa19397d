from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from governance.roles import Permission
from governance.web.pages import PageRequest, errors_on
from rules.cases.forms import AssertionForm, AssertionForms, CaseForm, UploadForm
from rules.cases.models import Case, cases_about
from rules.cases.uploads.reading import upload_cases
from rules.cases.writing import add_case, delete_cases, update_case
from rules.models import Prompt, Rule
from rules.pages.frame import page_of, prompt_page, render_prompt_page

CASES_A_PAGE = 100
CASES_BESIDE_A_RULE = 5


@prompt_page()
def case_list(request: PageRequest, prompt: Prompt) -> HttpResponse:
    key, words = request.GET.get("rule", ""), request.GET.get("q", "").replace("\0", "").strip()
    cases = cases_about(prompt, key) if key else prompt.cases.all()
    if words:
        cases = cases.filter(Q(message__icontains=words) | Q(title__icontains=words))
    page = page_of(request, cases.order_by("-id"), CASES_A_PAGE)
    return render_prompt_page(
        request, prompt, "rules/cases/list.html", tab="cases", page=page, key=key, words=words
    )


@prompt_page(Permission.AUTHOR)
def new_case(request: PageRequest, prompt: Prompt) -> HttpResponse:
    return _editor(request, prompt, Case(rules=request.GET.getlist("rule")))


@prompt_page()
def case_page(request: PageRequest, prompt: Prompt, id: int) -> HttpResponse:
    case = Case.objects.find(request.actor, prompt=prompt, pk=id)
    if request.method == "POST":
        request.actor.require(Permission.AUTHOR)
    return _editor(request, prompt, case)


def _editor(request: PageRequest, prompt: Prompt, case: Case) -> HttpResponse:
    data = request.POST or None
    form = CaseForm(data, initial={name: getattr(case, name) for name in CaseForm.base_fields})
    rows = AssertionForms(data, initial=list(map(AssertionForm.initial_for, case.assertions)))
    for each in (form, *rows):
        for field in each.fields.values():
            field.disabled = not request.actor.may(Permission.AUTHOR)
    if form.is_valid() and rows.is_valid():
        assertions = [row["assertion"] for row in rows.cleaned_data if row]
        fields = form.cleaned_data | {"assertions": assertions}
        with errors_on(form):
            if case.pk:
                update_case(actor=request.actor, case=case, **fields)
            else:
                add_case(actor=request.actor, prompt=prompt, **fields)
            messages.success(request, "Saved.")
            return redirect("cases", prompt)
    return render_prompt_page(
        request, prompt, "rules/cases/case.html", tab="cases", case=case, form=form, rows=rows
    )


@prompt_page(Permission.AUTHOR)
@require_POST
def delete(request: PageRequest, prompt: Prompt) -> HttpResponse:
    chosen = set(request.POST.getlist("case"))
    ids = [pk for pk in prompt.cases.values_list("pk", flat=True) if str(pk) in chosen]
    if ids:
        count = delete_cases(actor=request.actor, prompt=prompt, ids=ids)
        messages.success(request, f"Deleted {count} case{pluralize(count)}.")
    else:
        messages.info(request, "Tick the cases to delete first.")
    return redirect("cases", prompt)


@prompt_page(Permission.AUTHOR)
def upload(request: PageRequest, prompt: Prompt) -> HttpResponse:
    form = UploadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            done = upload_cases(actor=request.actor, prompt=prompt, **form.cleaned_data)
            known = f" {done.skipped:,} already here." if done.skipped else ""
            messages.success(request, f"Added {done.added:,} case{pluralize(done.added)}.{known}")
            if done.ignored_columns:
                names = ", ".join(done.ignored_columns)[:300]
                messages.warning(request, f"These columns were not read: {names}.")
            return redirect("cases", prompt)
    return render_prompt_page(
        request, prompt, "rules/cases/upload.html", tab="cases", form=form, submit="Upload"
    )


def rule_panel(request: PageRequest, rule: Rule) -> str:
    cases = cases_about(rule.prompt, rule.key)
    context = {"rule": rule, "count": cases.count(), "cases": cases[:CASES_BESIDE_A_RULE]}
    if not (context["count"] or (rule.active and request.actor.may(Permission.AUTHOR))):
        return ""
    return render_to_string("rules/cases/rule_panel.html", context, request)
