"""Narrowing the audit log, in the same way for its page, its export and the API."""

from datetime import date, datetime, time

from django import forms
from django.db.models import QuerySet
from django.utils import timezone

from governance.models import AuditEvent
from governance.roles import Actor

LOOKUPS = {
    "actor": "actor__iexact",
    "action": "action__startswith",
    "target": "target__icontains",
    "since": "at__gte",
    "until": "at__lte",
}


class AuditFilter(forms.Form):
    actor = forms.CharField(label="Who", required=False, max_length=150)
    action = forms.CharField(
        required=False,
        max_length=60,
        widget=forms.TextInput({"list": "actions", "placeholder": "Starts with"}),
    )
    target = forms.CharField(
        required=False, max_length=250, widget=forms.TextInput({"placeholder": "Contains"})
    )
    since = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}))

    def clean_since(self) -> datetime | None:
        return _moment(self.cleaned_data["since"], time.min)

    def clean_until(self) -> datetime | None:
        return _moment(self.cleaned_data["until"], time.max)

    def events(self, actor: Actor) -> QuerySet[AuditEvent]:
        """The matching events, newest first; none if the filter is not valid."""
        if not self.is_valid():
            return AuditEvent.objects.none().order_by("-pk")
        chosen = {LOOKUPS[name]: value for name, value in self.cleaned_data.items() if value}
        return AuditEvent.objects.visible_to(actor).filter(**chosen).order_by("-pk")


def _moment(day: date | None, at: time) -> datetime | None:
    """For comparing with `at` itself: `at__date` makes SQLite call Python for every row."""
    if day is None:
        return None
    # The calendar's first and last days can overflow on the way to UTC.
    day = max(date(1, 1, 2), min(day, date(9999, 12, 30)))
    return datetime.combine(day, at, timezone.get_current_timezone())
