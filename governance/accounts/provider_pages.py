"""The way to the OpenID Connect provider and back.

django-allauth's views are imported on first use, because their HTTP and JWT libraries would
cost every installation memory.
"""

import logging

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

logger = logging.getLogger(__name__)


def leave(request: HttpRequest, provider_id: str) -> HttpResponse:
    from allauth.socialaccount.providers.openid_connect.views import login
    from requests import RequestException

    try:
        return login(request, provider_id)
    except RequestException as error:
        logger.error("The provider at CHARTER_OIDC_URL cannot be used: %s", error)
        return render(request, "socialaccount/authentication_error.html", status=503)


def come_back(request: HttpRequest, provider_id: str) -> HttpResponse:
    from allauth.socialaccount.providers.openid_connect.views import callback

    return callback(request, provider_id)
