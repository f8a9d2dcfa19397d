"""The admin site. Membership is the only way in: a superuser's flags count for nothing."""

from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRefresh
from unfold.admin import ModelAdmin
from unfold.sites import UnfoldAdminSite

from governance.roles import Permission


class CharterSite(UnfoldAdminSite):
    final_catch_all_view = False

    def get_urls(self) -> list[Any]:
        # That view redirects to any row's address, and so would name another tenant's prompts.
        return [url for url in super().get_urls() if getattr(url, "name", "") != "view_on_site"]

    def has_permission(self, request: Any) -> bool:
        return request.actor is not None

    def login(self, request: Any, extra_context: Any = None) -> HttpResponse:
        # The admin's own form would skip allauth's rate limit and second factor.
        if request.htmx:
            return HttpResponseClientRefresh()
        if request.user.is_authenticated and not self.has_permission(request):
            return render(request, "governance/no_tenant.html", status=403)
        return redirect_to_login(request.GET.get("next", "/"))

    def index(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("home")

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> Any:
        return redirect("home")

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("account_change_password")


site = CharterSite()


class TenantAdmin(ModelAdmin):
    """A searchable list of one tenant's rows. It never writes: pages call the write functions.

    Lists, search, autocompletes and history all read `get_queryset`. Filter on a relation with
    `RelatedOnlyFieldListFilter`, which does too.
    """

    permission = Permission.BROWSE
    how_to_fill: str
    """What an empty list says."""
    linked_lookups: tuple[str, ...] = ()
    """What links from other pages may filter on, besides `list_filter`."""
    show_full_result_count = False
    list_per_page = 50
    view_on_site = False

    def get_queryset(self, request: Any) -> Any:
        return super().get_queryset(request).visible_to(request.actor)

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        # Django allows any test on any column, which would spell out a masked secret.
        filters = [each if isinstance(each, str) else each[0] for each in self.list_filter]
        name, _, test = lookup.partition("__")
        offered = name in filters and test in ("", "exact", "id__exact", "isnull")
        return offered or lookup in self.linked_lookups

    def has_module_permission(self, request: Any) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: Any, obj: Any = None) -> bool:
        return bool(request.actor and request.actor.may(self.permission))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changeform_view(self, request: Any, object_id: Any = None, *args: Any, **kw: Any) -> Any:
        row = object_id and self.get_object(request, object_id)
        if hasattr(row, "get_absolute_url"):
            return redirect(row)
        return super().changeform_view(request, object_id, *args, **kw)
