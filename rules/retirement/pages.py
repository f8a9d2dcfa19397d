from collections import Counter

from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from governance.roles import Permission
from governance.web.pages import PageRequest
from rules.catalogue.health import current_health
from rules.models import Prompt
from rules.pages.frame import page_of, prompt_page, render_prompt_page
from rules.retirement.queue import candidates, propose_retirement, with_rules


@prompt_page()
def queue_page(request: PageRequest, prompt: Prompt) -> HttpResponse:
    health = current_health(prompt)
    queue, code = candidates(prompt), request.GET.get("reason")
    shown = [c for c in queue if code is None or any(r.code == code for r in c.reasons)]
    page = page_of(request, shown, 100)
    return render_prompt_page(
        request,
        prompt,
        "rules/retirement/queue.html",
        tab="retirement",
        page=page,
        shown=with_rules(prompt, page),
        total=len(queue),
        code=code,
        codes=Counter(reason.code for c in queue for reason in c.reasons).most_common(),
        resident=sum(candidate.chars for candidate in queue if candidate.resident),
        job=health.job if health and health.findings is None else None,
    )


@prompt_page(Permission.PROPOSE)
@require_POST
def propose(request: PageRequest, prompt: Prompt, key: str) -> HttpResponse:
    return redirect(propose_retirement(actor=request.actor, prompt=prompt, key=key))
