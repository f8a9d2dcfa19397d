import json
import logging

import pytest

from governance.logs import JsonFormatter, TextFormatter
from governance.models import Tenant
from tests.team import Pages
from tests.workflow import add

MARKER = "zanzibar"


@pytest.fixture(autouse=True)
def logged(caplog):
    caplog.set_level(logging.INFO, "charter.access")
    caplog.handler.setFormatter(JsonFormatter())
    return lambda: [json.loads(line) for line in caplog.text.splitlines()]


def test_a_request_is_logged_by_its_routes_pattern(team, logged):
    reply = team.api("agent").get(f"subjects/{MARKER}/files/people/{MARKER}.md?q={MARKER}")
    [line] = logged()
    assert line["route"] == "/api/v1/subjects/<str:subject>/files/<path:path>"
    assert (line["method"], line["status"]) == ("GET", 404)
    assert line["request_id"] == reply["X-Request-ID"]
    assert MARKER not in str(line)


@pytest.mark.parametrize("path", ["/join/{}", "/me/enter/{}", "/nowhere/{}", "/static/{}"])
def test_no_link_or_unknown_path_is_logged(db, logged, path):
    Pages().get(path.format(MARKER))
    assert logged()
    assert MARKER not in str(logged())


@pytest.mark.parametrize("formatter", [JsonFormatter(), TextFormatter()])
def test_an_error_is_logged_with_its_place_and_no_data(db, caplog, monkeypatch, formatter):
    def fail():
        raise RuntimeError(MARKER) from KeyError(MARKER)

    caplog.handler.setFormatter(formatter)
    monkeypatch.setattr(Tenant.objects, "exists", fail)
    reply = Pages(raise_request_exception=False).get("/readyz", {"q": MARKER})
    error = caplog.text
    assert reply.status_code == 500
    assert all(part in error for part in (reply["X-Request-ID"], "in fail", "KeyError"))
    assert MARKER not in error


@pytest.mark.parametrize(("given", "kept"), [("edge-1234-5678", True), ('a "b" c d e', False)])
def test_a_proxys_request_id_is_kept_if_it_is_plain(given, kept):
    reply = Pages().get("/healthz", headers={"X-Request-ID": given})
    assert (reply["X-Request-ID"] == given) is kept


def test_bundle_reads_are_logged_only_when_they_fail(flow, caplog, logged):
    flow.ship(add("tone"))
    caplog.clear()
    flow.bundle()
    flow.pipeline.get("prompts/missing/bundle")
    assert [line["status"] for line in logged()] == [404]
