"""The pages about one's own account that stand in for django-allauth's."""

from typing import Any

from allauth.account.decorators import reauthentication_required
from allauth.account.models import EmailAddress
from allauth.account.views import password_reset
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance.accounts.sign_in_audit import record_for_account
from governance.web.pages import page, render_page


class AddressForm(forms.Form):
    email = forms.EmailField(label="Address", max_length=254, required=False)


def forgotten_password(request: HttpRequest) -> HttpResponse:
    if settings.EMAIL_ENABLED:
        return password_reset(request)
    return render(request, "account/password_reset.html")


def _has_password(request: Any) -> bool:
    return request.user.has_usable_password()


@page()
@reauthentication_required(enabled=_has_password)
def email_address(request: Any) -> HttpResponse:
    form = AddressForm(request.POST or None, initial={"email": request.user.email})
    if form.is_valid():
        _change_address(request.user, form.cleaned_data["email"].lower())
        messages.success(request, "Your address is saved.")
        return redirect("alerts")
    intro = "Alerts and links to reset your password go here. Leave it empty to get none."
    return render_page(request, "governance/form.html", title="E-mail", intro=intro, form=form)


@transaction.atomic
def _change_address(user: User, email: str) -> None:
    user.email = email
    user.save(update_fields=["email"])
    # allauth keeps its own copy, to which it would go on sending reset links.
    EmailAddress.objects.filter(user=user).delete()
    record_for_account(user, "member.address_changed")
