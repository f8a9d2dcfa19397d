"""The pages that lead into a tenant: set-up, joining and switching."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.account.adapter import get_adapter
from django import forms
from django.conf import settings
from django.contrib.auth import password_validation
from django.contrib.auth.models import User
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from governance.accounts.invitations import accept, find_link
from governance.accounts.operator import set_up
from governance.errors import NotFoundError
from governance.models import Member
from governance.web.errors import error_view
from governance.web.middleware import TENANT_SESSION_KEY
from governance.web.pages import PageRequest, errors_on, page

TAKEN = "That name is taken. If it is yours, sign in first."


class AccountForm(forms.Form):
    username = forms.CharField(
        max_length=150,
        validators=[User.username_validator],
        help_text="Your name in reviews and the audit log. No spaces.",
        widget=forms.TextInput({"autocomplete": "username", "autofocus": True}),
    )
    password = forms.CharField(
        strip=False,
        help_text="At least 8 characters, and not a common one.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean_username(self) -> str:
        return User.normalize_username(self.cleaned_data["username"])

    def clean_password(self) -> str:
        user = User(username=self.cleaned_data.get("username", ""))
        password_validation.validate_password(self.cleaned_data["password"], user)
        return self.cleaned_data["password"]


class SetupForm(AccountForm):
    team = forms.CharField(label="Team name", max_length=50)


class JoinForm(AccountForm):
    email = forms.EmailField(
        label="E-mail", max_length=254, required=False, help_text="Optional; for password resets."
    )

    def clean_username(self) -> str:
        username = super().clean_username()
        if User.objects.filter(username__iexact=username).exists():
            raise forms.ValidationError(TAKEN)
        return username

    def new_user(self) -> User:
        user = User(
            username=self.cleaned_data["username"], email=self.cleaned_data["email"].lower()
        )
        user.set_password(self.cleaned_data["password"])
        return user


def link_page(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest, secret: str) -> HttpResponse:
        try:
            return view(request, secret)
        except NotFoundError as error:
            context = {"error": error, "title": "Link not valid"}
            return render(request, "governance/accounts/gone.html", context, status=404)

    return guarded


@link_page
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = find_link(secret, for_setup=True)
    form = SetupForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            return _enter(request, set_up(invitation, **form.cleaned_data))
    return render(request, "governance/accounts/setup.html", {"form": form, "title": "Set up"})


@link_page
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = find_link(secret)
    data = request.POST if request.method == "POST" else None
    user = request.user
    form: Any = forms.Form(data)
    if not user.is_authenticated:
        form = JoinForm(data, initial={"email": invitation.email})
    if form.is_valid():
        try:
            with errors_on(form):
                member = accept(invitation, user if user.is_authenticated else form.new_user())
                return _enter(request, member)
        except IntegrityError:
            form.add_error(None, TAKEN)
    context = {"form": form, "invitation": invitation, "title": f"Join {invitation.tenant}"}
    return render(request, "governance/accounts/join.html", context)


def _enter(request: HttpRequest, member: Member) -> HttpResponse:
    if request.user != member.user:
        get_adapter(request).login(request, member.user)
    request.session[TENANT_SESSION_KEY] = member.tenant_id
    return redirect("home")


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_view(403, f"The form was not accepted. Reload it and try again. {reason}")(request)


@page()
@require_POST
def switch_tenant(request: PageRequest, tenant_id: int) -> HttpResponse:
    if all(member.tenant_id != tenant_id for member in request.memberships):
        raise NotFoundError("You are not in that team.")
    request.session[TENANT_SESSION_KEY] = tenant_id
    onward = request.POST.get("next", "")
    if not (onward.startswith("/") and url_has_allowed_host_and_scheme(onward, allowed_hosts=None)):
        onward = reverse("home")
    return HttpResponseClientRedirect(onward) if request.htmx else HttpResponseRedirect(onward)


def tenant_menu(request: PageRequest) -> list[dict[str, Any]]:
    """The menu under the tenant's name, for a person who is in several."""
    if len(request.memberships) < 2:
        return []
    return [
        {
            "title": member.tenant.name,
            "icon": "check" if member == request.member else "swap_horiz",
            "link": reverse("home"),
            "attrs": {
                "hx-post": reverse("switch-tenant", args=[member.tenant_id]),
                "hx-vals": f'{{"csrfmiddlewaretoken": "{get_token(request)}"}}',
            },
        }
        for member in request.memberships
    ]


def account_menu(request: Any) -> list[dict[str, str]]:
    """The menu under the person's name. With no password, the provider sees to signing in."""
    pages = {"E-mail": "account_email"} if settings.EMAIL_ENABLED else {}
    if request.user.is_authenticated and request.user.has_usable_password():
        pages |= {"Change password": "account_change_password", "Second factor": "mfa_index"}
        if settings.SINGLE_SIGN_ON_NAME:
            pages["Single sign-on"] = "socialaccount_connections"
    return [{"title": title, "link": reverse(name)} for title, name in pages.items()]
