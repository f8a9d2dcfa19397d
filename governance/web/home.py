from collections.abc import Callable

from django.http import HttpResponse

from governance.slots import Slot
from governance.web.pages import PageRequest, page, render_page

panels: Slot[Callable[[PageRequest], str]] = Slot()
"""Each returns rendered HTML, or nothing when it has nothing to show."""


@page()
def home(request: PageRequest) -> HttpResponse:
    shown = [panel(request) for panel in panels]
    return render_page(request, "governance/home.html", title="Home", panels=shown)
