"""OpenID Connect. A person is known by the provider's subject, never by an e-mail address."""

import logging
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from allauth.account.adapter import get_adapter
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import render
from django.urls import Resolver404, resolve, reverse

from governance.accounts.invitations import accept, find_link
from governance.errors import NotFoundError
from governance.models import Invitation

logger = logging.getLogger(__name__)


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        if sociallogin.is_existing or sociallogin.state.get("process") == AuthProcess.CONNECT:
            return
        try:
            _admit(request, sociallogin)
        except NotFoundError:
            refusal = render(request, "socialaccount/not_invited.html", status=403)
            raise ImmediateHttpResponse(refusal) from None

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, exception: Exception | None = None, **event: Any
    ) -> None:
        if exception:
            logger.error("Single sign-on failed", exc_info=exception)


@transaction.atomic
def _admit(request: HttpRequest, login: SocialLogin) -> None:
    """Make an account for a newcomer who was invited."""
    email = next((found.email.lower() for found in login.email_addresses if found.verified), "")
    invitation = _invitation(login.state.get("next", ""), email)
    names = [login.user.username, login.user.email, login.user.first_name, "member"]
    username = get_adapter().generate_unique_username(names)
    user = User(username=username, email=email, password=make_password(None))
    accept(invitation, user)
    login.connect(request, user)
    login.state["next"] = reverse("home")


def _invitation(came_from: str, verified_email: str) -> Invitation:
    """The one whose link led here, or else one made out to the address."""
    with suppress(Resolver404):
        if (page := resolve(urlsplit(came_from).path)).view_name == "join":
            return find_link(page.kwargs["secret"])
    addressed = Invitation.objects.pending().exclude(email="")
    # Not `iexact`, by which PostgreSQL takes a dotless i for a dotted one.
    if invitation := addressed.filter(email=verified_email).last():
        return invitation
    raise NotFoundError("There is no invitation.")
