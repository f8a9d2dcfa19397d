"""What the pages of one prompt share, and the places where other apps add to them."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpResponse
from django.urls import reverse

from governance.roles import Permission
from governance.slots import Slot
from governance.web.navigation import Link
from governance.web.pages import PageRequest, View, page, render_page
from rules.models import Prompt, Release, Rule
from rules.review.gate import Gate

tabs: Slot[Link] = Slot()
"""Each names a URL that takes the prompt's `slug`. Tabs of one `group` stand under its name."""

rule_sources: Slot[Link] = Slot()
"""Further ways to add rules, offered beside a prompt's document. These take the `slug` too."""

# A panel returns rendered HTML, or nothing when it has nothing to show.
document_panels: Slot[Callable[[PageRequest, Prompt], str]] = Slot()
change_panels: Slot[Callable[[PageRequest, Gate], str]] = Slot()
release_panels: Slot[Callable[[PageRequest, Release], str]] = Slot()
rule_panels: Slot[Callable[[PageRequest, Rule], str]] = Slot()


def prompt_page(permission: Permission = Permission.BROWSE) -> Callable[[View], View]:
    """Like `page`, for a view that takes the prompt in place of its `slug`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def with_prompt(request: PageRequest, slug: str, **kwargs: Any) -> HttpResponse:
            prompt = Prompt.objects.select_related("head").find(request.actor, slug=slug)
            return view(request, prompt, **kwargs)

        return page(permission)(with_prompt)

    return decorate


def render_prompt_page(
    request: PageRequest, prompt: Prompt, template: str, *, tab: str, **context: Any
) -> HttpResponse:
    """`template` extends rules/prompt.html, and `tab` is the URL name of the tab to mark."""
    groups: dict[str, list[tuple[Link, str]]] = {}
    for link, url in links_of(request, prompt, tabs):
        groups.setdefault(link.group or "More", []).append((link, url))
        if link.url_name == tab:
            context["tab_title"] = link.title
    context |= {"prompt": prompt, "tab": tab, "tab_groups": groups}
    # An archived prompt offers nobody anything to do.
    context["can"] = {} if prompt.archived_at else request.actor.can
    return render_page(request, template, **context)


def links_of(request: PageRequest, prompt: Prompt, links: Slot[Link]) -> list[tuple[Link, str]]:
    """Those that this person may follow, each with its URL."""
    allowed = (link for link in links if request.actor.may(link.permission))
    return [(link, reverse(link.url_name, args=[prompt])) for link in allowed]


def page_of(request: PageRequest, items: Any, size: int) -> Page:
    return Paginator(items, size).get_page(request.GET.get("page"))
