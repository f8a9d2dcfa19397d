"""Four real workers of `charter serve`, on the test's own database."""

import os
from urllib.parse import urlsplit

import httpx
import pytest
from django.db import connection

from governance.accounts.tokens import revoke_token
from governance.models import Token
from tests.benchmarks.harness import eventually, serving
from tests.workflow import add

WORKERS = 4


def own_database_url():
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        return f"sqlite:///{name}"
    return urlsplit(os.environ["DATABASE_URL"])._replace(path=name).geturl()


def worker_behind(response, server):
    address = response.extensions["network_stream"].get_extra_info("client_addr")
    processes = server.process.children(recursive=True)
    return next(p.pid for p in processes if any(c.raddr == address for c in p.net_connections()))


@pytest.mark.django_db(transaction=True)
def test_every_warm_worker_sees_a_move_and_a_revocation_at_once(flow, team):
    flow.ship(add("tone"))
    headers = {"Authorization": f"Bearer {team.token('agent')}"}
    clients = {}
    with serving(database_url=own_database_url(), workers=WORKERS) as server:
        url = f"{server.url}/api/v1/{flow.path}/bundle"

        def warm_another():
            client = httpx.Client(headers=headers, timeout=60)
            response = client.get(url)
            assert response.json()["release"] == 1
            if clients.setdefault(worker_behind(response, server), client) is not client:
                client.close()
            return len(clients) == WORKERS

        eventually(warm_another)
        flow.ship(add("refunds"))
        seen = [client.get(url).json()["release"] for client in clients.values() for _ in range(50)]
        assert seen == [2] * 200
        revoke_token(Token.objects.get(role="agent").pk, actor=team.actor("admin"))
        for client in clients.values():
            assert client.get(url).status_code == 401
            client.close()
