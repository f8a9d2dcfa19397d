"""Charter's answers to django-allauth."""

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.urls import reverse


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_reset_password_from_key_url(self, key: str) -> str:
        # Never from the Host header, which whoever asks for the reset chooses.
        user_id, _, key = key.partition("-")
        path = reverse("account_reset_password_from_key", args=[user_id, key])
        return settings.PUBLIC_URL + path


def password_link(user: User) -> str:
    """The link that a reset e-mail would hold."""
    key = f"{user_pk_to_url_str(user)}-{default_token_generator.make_token(user)}"
    return AccountAdapter().get_reset_password_from_key_url(key)


def sign_in_options(request: HttpRequest) -> dict[str, str]:
    """For templates: the name of the single sign-on provider, if there is one."""
    return {"single_sign_on": settings.SINGLE_SIGN_ON_NAME}
