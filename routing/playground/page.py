"""The playground: what one message loads, and why."""

import json
from collections.abc import Callable
from typing import Any

from django.http import HttpResponse, QueryDict

from charter_client import Assembly, Bundle
from charter_client.providers.layout import lay_out
from charter_client.request import Request
from governance.web.pages import PageRequest, errors_on
from routing.playground.form import USUAL, TurnForm
from routing.playground.layout import stretches
from routing.playground.versions import bundle_for, versions_of
from routing.tokens import token_estimator
from rules.cases.writing import add_case
from rules.models import Prompt
from rules.pages.frame import prompt_page, render_prompt_page

TEMPLATE = "routing/playground.html"


@prompt_page()
def playground(request: PageRequest, prompt: Prompt) -> HttpResponse:
    versions = versions_of(prompt)
    if not versions:
        return render_prompt_page(request, prompt, TEMPLATE, tab="playground")
    first = next(iter(versions))
    data: QueryDict = (request.POST or request.GET).copy()
    for name, value in {"version": first, **USUAL}.items():
        data.setdefault(name, value)
    _, version = versions.get(str(data["version"]), versions[first])
    count_tokens = token_estimator(prompt)
    bundle = bundle_for(prompt, version, count_tokens)
    form = TurnForm(data, {name: label for name, (label, _) in versions.items()}, bundle.catalogue)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        turn = bundle.assemble(memory=form.sample_memory(), **form.request())
        context |= _explained(turn, Request(**form.request()), count_tokens)
        if "save" in request.POST:
            with errors_on(form):
                context["saved"] = add_case(
                    actor=request.actor, prompt=prompt, rules=_routed(turn, bundle), **form.sample()
                )
    return render_prompt_page(request, prompt, TEMPLATE, tab="playground", **context)


def _explained(
    turn: Assembly, asked: Request, count_tokens: Callable[[str], int]
) -> dict[str, Any]:
    drawn = stretches(turn, asked.message, count_tokens)
    parts = [part for stretch in drawn for part in stretch.parts]
    return {
        "turn": turn,
        "reasons": [reason for reason in turn.route.reasons if reason.kind != "tier"],
        "tier_reasons": [reason for reason in turn.route.reasons if reason.kind == "tier"],
        "stretches": drawn,
        "parts": parts,
        "chars": sum(len(part.text) for part in parts),
        "tokens": sum(count_tokens(part.text) for part in parts),
        "model": lay_out(turn, asked).model,
        "provider_request": json.dumps(turn.request, ensure_ascii=False, indent=2),
    }


def _routed(turn: Assembly, bundle: Bundle) -> list[str]:
    return [key for key in turn.rules if not bundle.catalogue.rules_by_key[key].resident]
