"""The home page's panels: what waits for me, and each prompt against its budget."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef, Q
from django.template.loader import render_to_string
from django.utils import timezone

from charter_client.embeddings import model_is_present
from governance.roles import Permission
from governance.web.pages import PageRequest
from rules.models import Change, Prompt, Review
from rules.pages.frame import page_of
from rules.pages.pictures import growth_chart, resident_bars
from rules.review.emergency import awaiting_approval

MOST_WAITING = 15
PROMPTS_A_PAGE = 12


def waiting_panel(request: PageRequest) -> str:
    overdue = request.member.rules.filter(
        active=True, prompt__archived_at=None, review_on__lt=timezone.localdate()
    )
    context = {"waiting": list(_waiting(request)), "overdue": overdue.count()}
    return render_to_string("rules/home_waiting.html", context, request)


def prompts_panel(request: PageRequest) -> str:
    prompts = Prompt.objects.visible_to(request.actor).filter(archived_at=None)
    prompts = prompts.select_related("head").prefetch_related("environments__release")
    page = page_of(request, prompts, PROMPTS_A_PAGE)
    cards = [
        {
            "prompt": prompt,
            "bar": resident_bars(prompt.catalogue)[0],
            "chart": growth_chart(prompt, prompt.catalogue.settings.resident_budget),
        }
        for prompt in page
    ]
    return render_to_string("rules/home_prompts.html", {"cards": cards, "page": page}, request)


def embeddings_panel(request: PageRequest) -> str:
    return "" if model_is_present() else render_to_string("rules/home_embeddings.html")


def _waiting(request: PageRequest) -> Iterator[tuple[Change, str]]:
    me = request.member
    verdicts = Review.objects.filter(change=OuterRef("pk"), revision=OuterRef("revision"))
    changes = (
        Change.objects.visible_to(request.actor)
        .filter(Q(state=Change.State.OPEN) | awaiting_approval())
        .annotate(
            mine=Exists(me.edited_changes.filter(pk=OuterRef("pk"))),
            judged=Exists(verdicts.filter(by=me)),
            objected=Exists(verdicts.filter(approves=False)),
        )
        .select_related("prompt", "author__user")
        .defer(*Change.BULKY)
    )
    for_me = (
        Q(mine=True) | Q(judged=False) if request.actor.may(Permission.REVIEW) else Q(mine=True)
    )
    for change in changes.filter(for_me).order_by("-flagged", "mine", "-pk")[:MOST_WAITING]:
        if change.flagged:
            yield change, f"{change.get_kind_display()}, live and not yet approved"
        elif change.mine:
            yield change, "Changes requested" if change.objected else "Your open change"
        else:
            yield change, "Needs review"
