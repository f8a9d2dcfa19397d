"""The Metrics tab, its list of traces, and the panel that shows who runs a release."""

from datetime import timedelta

from django.http import HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_POST

from charter_client.embeddings import configured_model, model_is_present
from governance.errors import InvalidError
from governance.roles import Permission
from governance.web.pages import PageRequest
from routing.traces import verdicts
from routing.traces.charts import chart_of, releases_by_day
from routing.traces.metrics import DEFAULT_DAYS, MAX_DAYS, days_from, measure, start_of
from routing.traces.models import TRACES_KEPT_FOR, Sender
from routing.traces.tallies import tallies, totals
from rules.models import Prompt, Release
from rules.notices import resident_steps
from rules.pages.frame import prompt_page, render_prompt_page

PERIODS = {str(days): days for days in (7, DEFAULT_DAYS, 90, MAX_DAYS)}
TRACES_SHOWN = 50
SAMPLE_SIZE = 20
SENDERS_SHOWN = 20
RUNNING = timedelta(days=1)


@prompt_page()
def dashboard(request: PageRequest, prompt: Prompt) -> HttpResponse:
    period = PERIODS.get(request.GET.get("days", ""), DEFAULT_DAYS)
    days, releases = days_from(start_of(period)), releases_by_day(resident_steps(prompt))
    return render_prompt_page(
        request,
        prompt,
        "routing/traces/dashboard.html",
        tab="metrics",
        period=period,
        periods=PERIODS.values(),
        cards=[(metric, chart_of(metric, days, releases)) for metric in measure(prompt, period)],
        embedding_model=configured_model(),
        has_embedder=model_is_present(),
    )


@prompt_page()
def trace_list(request: PageRequest, prompt: Prompt) -> HttpResponse:
    search, sampled = request.GET.get("q", "").strip(), "sample" in request.GET
    if sampled:
        traces = verdicts.sample(request.actor, prompt, SAMPLE_SIZE)
    else:
        traces = verdicts.traces_of(request.actor, prompt, search)
    return render_prompt_page(
        request,
        prompt,
        "routing/traces/traces.html",
        tab="metrics",
        traces=traces[:TRACES_SHOWN],
        search=search,
        sampled=sampled,
        kept_days=TRACES_KEPT_FOR.days,
    )


@prompt_page(Permission.AUTHOR)
@require_POST
def verdict(request: PageRequest, prompt: Prompt) -> HttpResponse:
    """Answers with the cell alone, so that a drawn sample stays on the page."""
    if (said := request.POST.get("verdict")) not in ("in", "out"):
        raise InvalidError("A verdict is `in` or `out`.")
    trace = verdicts.give_verdict(
        actor=request.actor,
        prompt=prompt,
        trace_id=request.POST.get("id", ""),
        out_of_bounds=said == "out",
    )
    return render(request, "routing/traces/verdict.html", {"prompt": prompt, "trace": trace})


def senders_panel(request: PageRequest, release: Release) -> str:
    senders = Sender.objects.filter(release=release).order_by("-last_at")[:SENDERS_SHOWN]
    if not senders:
        return ""
    since = timezone.now() - RUNNING
    real = tallies(release.prompt, since).filter(release=release, simulated=False)
    (turns,) = totals(real, "traces")
    context = {"senders": senders, "since": since, "turns": turns}
    return render_to_string("routing/traces/senders.html", context, request)
