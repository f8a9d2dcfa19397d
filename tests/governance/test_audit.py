import csv
import io
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from governance.audit import export
from governance.audit.log import record
from governance.models import AuditEvent


def exported(team, **query):
    reply = team.pages("viewer").get(reverse("audit-export"), query)
    text = b"".join(reply.streaming_content).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda event: event.save(),
        lambda event: event.delete(),
        lambda event: AuditEvent.objects.update(actor="nobody"),
        lambda event: AuditEvent.objects.all().delete(),
    ],
)
def test_the_log_is_append_only(team, rewrite):
    record(team.actor("admin"), "rule.edited", "tone")
    with pytest.raises(TypeError, match="append-only"):
        rewrite(AuditEvent.objects.get())


@pytest.mark.parametrize(
    ("query", "targets"),
    [
        ({}, ["Laptop", "tone"]),
        ({"actor": "ACME-author"}, ["tone"]),
        ({"action": "token."}, ["Laptop"]),
        ({"target": "lap"}, ["Laptop"]),
        ({"target": "%"}, []),
        ({"since": "0001-01-01", "until": "9999-12-31"}, ["Laptop", "tone"]),
        ({"until": "2001-01-01"}, []),
    ],
)
def test_page_export_and_api_filter_alike_within_the_tenant(team, other_team, query, targets):
    record(team.actor("author"), "rule.edited", "tone")
    record(team.actor("admin"), "token.issued", "Laptop")
    record(other_team.actor("admin"), "token.issued", "Laptop too")
    page = team.pages("viewer").get(reverse("audit"), query).context["page"]
    listed = team.api("viewer").get("audit", query).json()["results"]
    assert [event.target for event in page] == targets
    assert [event["target"] for event in listed] == targets
    assert [row["target"] for row in exported(team, **query)] == targets


def test_both_ends_of_a_date_range_are_included(team):
    record(team.actor("author"), "rule.edited", "tone")
    day = timezone.localdate(AuditEvent.objects.get().at)
    assert len(exported(team, since=day, until=day)) == 1
    assert exported(team, since=day + timedelta(days=1)) == []


def test_a_bad_date_is_named(team):
    query, pages = {"since": "soon"}, team.pages("viewer")
    assert list(team.api("viewer").get("audit", query).json()["errors"]) == ["since"]
    assert "Enter a valid date" in pages.get(reverse("audit"), query).text
    assert pages.get(reverse("audit-export"), query).status_code == 400


def test_the_export_spans_batches_and_holds_no_formula(team, monkeypatch):
    monkeypatch.setattr(export, "BATCH", 2)
    formulas, plain = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1"], ['客服, "a"\nb']
    for target in formulas + plain:
        record(team.actor("author"), "rule.edited", target)
    targets = [row["target"] for row in reversed(exported(team))]
    assert targets == [f"'{formula}" for formula in formulas] + plain
