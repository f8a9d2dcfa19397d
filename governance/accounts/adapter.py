"""Charter's answers to django-allauth."""

import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.http import url_has_allowed_host_and_scheme

logger = logging.getLogger(__name__)


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def is_safe_url(self, url: str) -> bool:
        # allauth would also allow all of `ALLOWED_HOSTS`, and so the visitor's own localhost.
        return url_has_allowed_host_and_scheme(url, {self.request.get_host()})

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        # The name may be a password in the wrong box, and allauth would store its bare SHA-256.
        name = super()._get_login_attempts_cache_key(request, **credentials)
        return salted_hmac("sign-in attempts", name, algorithm="sha256").hexdigest()

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        # A first password would be a way round the provider's second factor, and round removal.
        if not user.has_usable_password():
            return
        try:
            super().send_password_reset_mail(user, email, context)
        except OSError:
            # An error page would tell the visitor that the address has an account.
            logger.exception("A password link could not be e-mailed")

    def get_reset_password_from_key_url(self, key: str) -> str:
        # Never from the Host header, which whoever asks for the reset chooses.
        user_id, _, key = key.partition("-")
        path = reverse("account_reset_password_from_key", args=[user_id, key])
        return settings.PUBLIC_URL + path


def password_link(user: User) -> str:
    """The link that a reset e-mail would hold."""
    key = f"{user_pk_to_url_str(user)}-{default_token_generator.make_token(user)}"
    return AccountAdapter().get_reset_password_from_key_url(key)


def sign_in_options(request: HttpRequest) -> dict[str, Any]:
    """For templates: the provider's name, if there is one, and whether a code is compulsory."""
    return {
        "single_sign_on": settings.SINGLE_SIGN_ON_NAME,
        "second_factor_required": settings.SECOND_FACTOR_REQUIRED,
    }
