"""What Charter adds to django-allauth's second factor: encrypted keys, and making it compulsory."""

from typing import Any

from allauth.mfa import signals
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib.auth import logout
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django_htmx.http import HttpResponseClientRefresh

from governance.accounts import encryption
from governance.web.middleware import Handler

PROVED_SESSION_KEY = "second_factor_of"
OPEN_PATHS = ("/accounts/", "/me/")
"""The account's own pages, and a subject's, where a member's session counts for nothing."""


class SecondFactorAdapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return encryption.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return encryption.decrypt(encrypted_text)
        except encryption.WrongKeyError as error:
            raise ValidationError(f"Your second factor cannot be read. {error}") from None


@receiver([signals.authenticator_added, signals.authenticator_used])
def remember_proof(*, request: HttpRequest, user: User, **_: Any) -> None:
    request.session[PROVED_SESSION_KEY] = user.pk


@receiver(signals.authenticator_removed)
def forget_proof(*, request: HttpRequest, **_: Any) -> None:
    request.session.pop(PROVED_SESSION_KEY, None)


def require_second_factor(get_response: Handler) -> Handler:
    """Keep a session that has shown no code out of every tenant's pages."""

    def middleware(request: Any) -> HttpResponse:
        if settings.SECOND_FACTOR_REQUIRED and _owes_a_code(request):
            if is_mfa_enabled(request.user):
                # Turned on elsewhere, perhaps by the owner while this session holds their password.
                logout(request)
            elif not request.path_info.startswith(OPEN_PATHS):
                return HttpResponseClientRefresh() if request.htmx else redirect("mfa_index")
        return get_response(request)

    return middleware


def _owes_a_code(request: Any) -> bool:
    user = request.user
    has_password = user.is_authenticated and user.has_usable_password()
    return has_password and request.session.get(PROVED_SESSION_KEY) != user.pk
