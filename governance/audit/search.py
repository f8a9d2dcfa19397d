"""Narrowing the audit log, in the same way for its page, its export and the API."""

from django import forms
from django.db.models import QuerySet

from governance.models import AuditEvent
from governance.roles import Actor

LOOKUPS = {
    "actor": "actor__iexact",
    "action": "action__startswith",
    "target": "target__icontains",
    "since": "at__date__gte",
    "until": "at__date__lte",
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

    def events(self, actor: Actor) -> QuerySet[AuditEvent]:
        """The matching events, newest first; none if the filter is not valid."""
        if not self.is_valid():
            return AuditEvent.objects.none().order_by("-pk")
        chosen = {LOOKUPS[name]: value for name, value in self.cleaned_data.items() if value}
        return AuditEvent.objects.visible_to(actor).filter(**chosen).order_by("-pk")
