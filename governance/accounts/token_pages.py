"""The Tokens page."""

from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from governance.accounts import tokens
from governance.roles import Actor, Permission
from governance.web.pages import PageRequest, errors_on, page, render_page


class NamesField(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        return super().clean(value).replace(",", " ").split()


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What it is for. The audit log shows this.")
    role = forms.ChoiceField()
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[(7, "In 7 days"), (90, "In 90 days"), (365, "In a year"), ("", "Never")],
        coerce=int,
        initial=90,
        required=False,
    )
    prompts = NamesField(
        label="Only these prompts",
        required=False,
        max_length=2_000,
        help_text="Their names, with commas between. Empty means all.",
    )
    environments = NamesField(
        label="Only these environments",
        required=False,
        max_length=2_000,
        widget=forms.TextInput({"placeholder": "production"}),
    )
    deny_memory = forms.BooleanField(label="Deny an agent memory", required=False)

    def __init__(self, actor: Actor, data: Any = None) -> None:
        super().__init__(data, initial={"role": actor.role})
        role: Any = self.fields["role"]
        role.choices = [(choice.value, choice.label) for choice in tokens.issuable_roles(actor)]
        if not actor.may(Permission.ADMINISTER):
            del self.fields["prompts"], self.fields["environments"], self.fields["deny_memory"]

    def terms(self) -> dict[str, Any]:
        terms = dict(self.cleaned_data)
        if days := terms.pop("days"):
            terms["expires_at"] = timezone.now() + timedelta(days=days)
        terms["memory"] = not terms.pop("deny_memory", False)
        return terms


@page()
def token_list(request: PageRequest) -> HttpResponse:
    form, secret = TokenForm(request.actor, request.POST or None), ""
    if form.is_valid():
        with errors_on(form):
            _, secret = tokens.issue_token(actor=request.actor, **form.terms())
            form = TokenForm(request.actor)
    return render_page(
        request,
        "governance/accounts/tokens.html",
        title="Tokens",
        tokens=tokens.managed_tokens(request.actor),
        form=form,
        secret=secret,
        public_url=settings.PUBLIC_URL,
    )


@page()
@require_POST
def revoke_token(request: PageRequest, pk: int) -> HttpResponse:
    token = tokens.revoke_token(pk, actor=request.actor)
    messages.success(request, f"The token “{token}” is revoked.")
    return redirect("tokens")
