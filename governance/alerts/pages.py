"""The home page's inbox, the Alerts page and the Webhooks page."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F, Prefetch
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from governance.alerts import subscriptions
from governance.alerts.digest import this_monday
from governance.alerts.models import Alert, Delivery, Digest, Event, OptOut, Webhook
from governance.roles import Permission
from governance.web.pages import PageRequest, errors_on, page, render_page

ALERTS_A_PAGE = 50
MOST_IN_INBOX = 10
DELIVERIES_SHOWN = 8


class WebhookForm(forms.Form):
    url = forms.CharField(
        label="URL",
        max_length=2_000,
        widget=forms.URLInput({"placeholder": "https://"}),
        help_text="Only its host is shown afterwards.",
    )
    style = forms.ChoiceField(choices=Webhook.Style.choices)
    events = forms.MultipleChoiceField(
        choices=Event.choices, initial=Event.values, widget=forms.CheckboxSelectMultiple
    )


def inbox_panel(request: PageRequest) -> str:
    alerts = Alert.objects.visible_to(request.actor).active().filter(in_inbox=True)
    digest = Digest.objects.visible_to(request.actor).filter(week=this_monday()).first()
    context = {"alerts": alerts[:MOST_IN_INBOX], "digest": digest}
    return render_to_string("governance/alerts/inbox.html", context, request)


@page()
def alert_list(request: PageRequest) -> HttpResponse:
    if request.method == "POST":
        subscriptions.choose_email(actor=request.actor, wanted=request.POST.get("email") == "on")
        return redirect("alerts")
    open_first = F("resolved_at").desc(nulls_first=True)
    alerts = Alert.objects.visible_to(request.actor).order_by(open_first, "-pk")
    return render_page(
        request,
        "governance/alerts/alerts.html",
        title="Alerts",
        page=Paginator(alerts, ALERTS_A_PAGE).get_page(request.GET.get("page")),
        email_enabled=settings.EMAIL_ENABLED,
        opted_out=OptOut.objects.filter(member=request.member).exists(),
    )


@page(Permission.ADMINISTER)
def webhook_list(request: PageRequest) -> HttpResponse:
    form, secret = WebhookForm(request.POST or None), ""
    if form.is_valid():
        with errors_on(form):
            added, secret = subscriptions.add_webhook(actor=request.actor, **form.cleaned_data)
            if added.style == Webhook.Style.SLACK:
                return redirect("webhooks")
            form = WebhookForm()
    latest = Prefetch("deliveries", Delivery.objects.all()[:DELIVERIES_SHOWN], to_attr="latest")
    return render_page(
        request,
        "governance/alerts/webhooks.html",
        title="Webhooks",
        webhooks=Webhook.objects.visible_to(request.actor).prefetch_related(latest),
        form=form,
        secret=secret,
    )


@page(Permission.ADMINISTER)
@require_POST
def test_webhook(request: PageRequest, pk: int) -> HttpResponse:
    subscriptions.send_test(pk, actor=request.actor)
    messages.success(request, "A test is on its way. Its result will show under the webhook.")
    return redirect("webhooks")


@page(Permission.ADMINISTER)
@require_POST
def switch_webhook(request: PageRequest, pk: int) -> HttpResponse:
    subscriptions.change_webhook(pk, actor=request.actor, enabled=request.POST.get("to") == "on")
    return redirect("webhooks")


@page(Permission.ADMINISTER)
@require_POST
def delete_webhook(request: PageRequest, pk: int) -> HttpResponse:
    subscriptions.delete_webhook(pk, actor=request.actor)
    messages.success(request, "The webhook is deleted.")
    return redirect("webhooks")
