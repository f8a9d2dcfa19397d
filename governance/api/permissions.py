from typing import Any

from rest_framework.permissions import BasePermission
from rest_framework.request import Request


class HasPermission(BasePermission):
    """The door check. A write's own function then asks for whatever more it needs."""

    def has_permission(self, request: Request, view: Any) -> bool:
        view.actor.require(view.permission)
        return True
