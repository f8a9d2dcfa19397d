import errno

import pytest
from django.db import connection

from governance.models import Tenant
from tests.team import Pages, Team

pytestmark = pytest.mark.django_db(transaction=True)
on_postgresql = pytest.mark.skipif(connection.vendor != "postgresql", reason="needs PostgreSQL")
on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="needs SQLite")


def quiet(client):
    client.raise_request_exception = False
    return client


def test_with_the_database_away_the_node_is_alive_but_not_ready_and_then_recovers(tmp_path):
    team = Team("acme")
    api, pages, probe = quiet(team.api("admin")), quiet(team.pages("admin")), quiet(Pages())
    connection.close()
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(connection.settings_dict, "HOST", str(tmp_path))
        patch.setitem(connection.settings_dict, "NAME", "/dev/null/absent")
        assert probe.get("/healthz").status_code == 200
        for reply in (probe.get("/readyz"), api.get("prompts"), api.post("tokens"), pages.get("/")):
            assert (reply.status_code, reply["Retry-After"]) == (503, "5")
    assert (probe.get("/readyz").status_code, api.get("prompts").status_code) == (200, 200)


@on_postgresql
@pytest.mark.parametrize(("method", "path"), [("get", "/readyz"), ("post", "prompts")])
def test_a_connection_that_died_while_idle_is_replaced_unnoticed(method, path):
    api = quiet(Team("acme").api("admin"))
    other = connection.copy()
    with other.cursor() as cursor:
        own_backend = connection.connection.info.backend_pid
        cursor.execute("SELECT pg_terminate_backend(%s, 5000)", [own_backend])
    other.close()
    # As at the start of a request, which the test client leaves out.
    connection.health_check_done = False
    assert getattr(api, method)(path, {"slug": "support"}).status_code in (200, 201)


@on_sqlite
def test_a_full_database_refuses_writes_and_goes_on_reading():
    api = quiet(Team("acme").api("admin"))
    connection.connection.execute("VACUUM")
    connection.connection.execute("PRAGMA max_page_count = 1")
    token = {"name": "big", "role": "agent", "prompts": ["p" * 200] * 200}
    try:
        assert (api.post("tokens", token).status_code, api.get("tokens").status_code) == (503, 200)
    finally:
        connection.close()
    assert api.post("tokens", token).status_code == 201


def no_space():
    raise OSError(errno.ENOSPC, "No space left on device")


def bad_statement():
    connection.cursor().execute("SELECT * FROM nowhere")


@pytest.mark.parametrize(("fault", "status"), [(no_space, 503), (bad_statement, 500)])
def test_a_full_disk_is_an_outage_and_a_bug_is_not(monkeypatch, fault, status):
    monkeypatch.setattr(Tenant.objects, "exists", fault)
    assert quiet(Pages()).get("/readyz").status_code == status
