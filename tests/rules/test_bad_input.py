"""Whatever is sent to a rules URL, the answer is a refusal and never a crash."""

import json
from urllib.parse import urlencode

import pytest
from django.db import transaction
from django.urls import reverse

from governance.api.problems import API_PATHS
from tests.rules.url_table import table
from tests.workflow import add, ok

HUGE = "9" * 5_000
EARLIEST, LATEST = "0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00"
VALUES = [None, True, -1, 2**70, "", "a\0b", "\ud800", "9999-12-31", [[]], {"key": {}}]
TEXTS = ["a\0b", "²", HUGE, "9999-12-31"]
QUERIES = ("at", "against", "page", "limit", "state", "key", "change", "environment", "check")
FORM_FIELDS = (
    *("revision", "text", "title", "reason", "expires_on", "review_on", "owner", "finding"),
    *("kind", "key", "body", "slug", "secret", "resident", "change", "leaving", "schema"),
    *("necessity", "effectiveness", "retirement", "triggers", "replies", "resident_budget"),
)


@pytest.fixture
def crashes(team):
    """Send each request that `variants` makes of each URL, and list those that crash."""
    rows, clients = table(team), {True: team.api("admin"), False: team.pages("admin")}

    def crashes(variants):
        found = []
        for access in rows:
            url = reverse(access.name, kwargs=access.kwargs)
            is_api = url.startswith(API_PATHS)
            for path, method, body, headers in variants(access, url, is_api):
                with transaction.atomic():
                    try:
                        clients[is_api].generic(method, path, body, **headers)
                    except Exception as error:
                        found.append((method, path[:90], body[:90], headers, repr(error)[:90]))
                    transaction.set_rollback(True)
        return found

    return crashes


def test_odd_numbers_and_dates_in_a_url(crashes):
    def variants(access, url, is_api):
        for number in {"id", "number", "version"} & access.kwargs.keys():
            path = reverse(access.name, kwargs=access.kwargs | {number: 2**70})
            yield path, access.method.upper(), "", {}
        for text in (str(2**70), HUGE, EARLIEST, LATEST) if access.method == "get" else ():
            yield f"{url}?{urlencode(dict.fromkeys(QUERIES, text))}", "GET", "", {}

    assert crashes(variants) == []


def test_json_of_the_wrong_type(crashes):
    def variants(access, url, is_api):
        if is_api and access.method != "get":
            data = access.data or {}
            bodies = [{}, [], *(data | {name: value} for name in data for value in VALUES)]
            for body in bodies:
                headers = {"content_type": "application/json"}
                yield url, access.method.upper(), json.dumps(body), headers

    assert crashes(variants) == []


def test_odd_media_types(crashes):
    def variants(access, url, is_api):
        if access.name in ("api-changes", "api-import", "import"):
            for media_type in (
                *(
                    "",
                    "text/plain",
                    "*/*",
                    "multipart/form-data",
                    "multipart/form-data; boundary=x",
                ),
                "application/json; indent=x",
            ):
                yield f"{url}?page=1", "POST", "{}", {"CONTENT_TYPE": media_type}
                yield url, "GET", "", {"HTTP_ACCEPT": media_type}

    assert crashes(variants) == []


def test_forms_that_are_empty_or_full_of_nonsense(crashes):
    def variants(access, url, is_api):
        if not is_api and not url.startswith("/admin/"):
            for body in ({}, *(dict.fromkeys(FORM_FIELDS, text) for text in TEXTS)):
                headers = {"content_type": "application/x-www-form-urlencoded"}
                yield url, "POST", urlencode(body), headers

    assert crashes(variants) == []


@pytest.mark.parametrize("field", ["key", "body", "priority", "position", "expires_on", "replies"])
def test_a_rule_field_of_the_wrong_type_is_named(flow, field):
    for value in (None, [[]], {"en": []}):
        wrong = {"op": "add", "rule": add("tone")["rule"] | {field: value}}
        reply = flow.author.post(f"{flow.path}/changes", {"title": "Tone", "edits": [wrong]})
        assert field in ok(reply, 400)["detail"]


@pytest.mark.parametrize("schema", ['{"a": NaN}', '{"a": "\\u0000"}', "[" * 100_000, "[]"])
def test_the_editor_refuses_a_schema_that_cannot_be_stored(flow, schema):
    tool = {"key": "find", "description": "Finds.", "min_sources": 0, "schema": schema}
    response = flow.team.pages("author").post("/prompts/support/edit/tool/", tool)
    assert list(response.context["form"].errors) == ["schema"]
