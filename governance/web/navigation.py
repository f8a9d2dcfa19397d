from dataclasses import dataclass
from typing import Any

from django.urls import reverse

from governance.roles import Permission
from governance.slots import Slot


@dataclass(frozen=True)
class Link:
    title: str
    url_name: str
    icon: str = ""
    """The name of a Material Symbol."""
    group: str = ""
    permission: Permission = Permission.BROWSE
    covers: str = ""
    """How the paths of other pages that belong under it start."""


links: Slot[Link] = Slot()


def sidebar(request: Any) -> list[dict[str, Any]]:
    groups: dict[str, list[dict[str, Any]]] = {}
    for link in links:
        if request.actor.may(link.permission):
            url = reverse(link.url_name)
            below = tuple({url, link.covers} - {"", "/"})
            active = request.path == url or request.path.startswith(below)
            item = {"title": link.title, "icon": link.icon, "link": url, "active": active}
            groups.setdefault(link.group, []).append(item)
    return [{"title": title, "items": items} for title, items in groups.items()]


def tenant_name(request: Any) -> str:
    return request.member.tenant.name if request.member else ""
