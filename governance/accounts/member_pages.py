"""The Members page, with invitations and deactivation."""

import logging
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from governance.accounts import invitations, members
from governance.models import Invitation, Member
from governance.models.tenants import ROLE_CHOICES
from governance.roles import MEMBER_ROLES, Permission, Role
from governance.web.pages import PageRequest, errors_on, page, render_page

logger = logging.getLogger(__name__)


class InvitationForm(forms.Form):
    role = forms.ChoiceField(choices=ROLE_CHOICES, initial=Role.AUTHOR)
    email = forms.EmailField(label="E-mail (optional)", max_length=254, required=False)


class SuccessorForm(forms.Form):
    successor = forms.ModelChoiceField(Member.objects.none(), empty_label=None)

    def __init__(self, *args: Any, candidates: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["successor"]
        field.queryset = candidates


@page()
def member_list(request: PageRequest) -> HttpResponse:
    return _render_members(request, form=InvitationForm())


@page(Permission.ADMINISTER)
def invite(request: PageRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("members")
    form = InvitationForm(request.POST)
    if not form.is_valid():
        return _render_members(request, form=form)
    invitation, link = invitations.invite(actor=request.actor, **form.cleaned_data)
    if settings.EMAIL_ENABLED and invitation.email:
        try:
            invitations.send_invitation(invitation, link)
        except OSError as error:
            logger.warning("An invitation could not be e-mailed: %s", error)
            messages.warning(request, "The e-mail could not be sent. Pass the link on yourself.")
        else:
            messages.success(request, f"The link was e-mailed to {invitation.email}.")
    return _render_members(request, form=InvitationForm(), link=link)


@page(Permission.ADMINISTER)
@require_POST
def revoke_invitation(request: PageRequest, pk: int) -> HttpResponse:
    invitations.revoke_invitation(pk, actor=request.actor)
    messages.success(request, "The invitation is revoked.")
    return redirect("members")


@page(Permission.ADMINISTER)
@require_POST
def set_role(request: PageRequest, pk: int) -> HttpResponse:
    member = members.set_role(pk, request.POST.get("role", ""), actor=request.actor)
    messages.success(request, f"{member}'s role is now {member.role}.")
    return redirect("members")


@page(Permission.ADMINISTER)
def deactivate(request: PageRequest, pk: int) -> HttpResponse:
    member = Member.objects.active().find(request.actor, pk=pk)
    others = Member.objects.active().visible_to(request.actor).exclude(pk=pk)
    form = SuccessorForm(
        request.POST or None,
        candidates=others.order_by("user__username"),
        initial={"successor": request.member},
    )
    if form.is_valid():
        with errors_on(form):
            members.deactivate(pk, form.cleaned_data["successor"].pk, actor=request.actor)
            messages.success(request, f"{member} is deactivated.")
            return redirect("members")
    return render_page(
        request,
        "governance/form.html",
        title=f"Deactivate {member}",
        intro=f"{member} loses access at once, and their personal tokens are revoked. The "
        "successor takes over their rules and machine tokens. Their name stays in the record.",
        form=form,
        submit="Deactivate",
        destructive=True,
    )


def _render_members(request: PageRequest, **context: Any) -> HttpResponse:
    rows = list(Member.objects.visible_to(request.actor).order_by("-active", "user__username"))
    admins = [member for member in rows if member.active and member.role == Role.ADMIN]
    pending = Invitation.objects.pending().visible_to(request.actor).order_by("-pk")
    return render_page(
        request,
        "governance/accounts/members.html",
        title="Members",
        members=rows,
        last_admin=admins[0] if len(admins) == 1 else None,
        roles=MEMBER_ROLES,
        invitations=pending.select_related("inviter__user"),
        lifetime=invitations.LIFETIME,
        **context,
    )
