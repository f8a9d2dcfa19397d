"""The real `charter serve`, with its real broker: Redis and PostgreSQL when their URLs are set."""

import json
import os
import re
import socket
import subprocess
from pathlib import Path

import httpx
import pytest
from django.core.management import CommandError, call_command

from tests.benchmarks.harness import CHARTER, eventually, free_port, fresh_postgres

ENQUEUE = """
from governance.jobs.queue import enqueue
from governance.models import Tenant
from tests.governance.test_jobs import succeed
enqueue(succeed, tenant_id=Tenant.objects.get(slug="acme").pk, title="Smoke test")
"""
LAST_REQUEST = """\
PUT /api/v1/subjects/ana/files/profile.md HTTP/1.1
Host: localhost
Authorization: Bearer {token}
Content-Type: application/json
Transfer-Encoding: chunked
Expect: 100-continue
X-Request-ID: last-request

"""


@pytest.fixture
def environment(tmp_path):
    env = os.environ | {
        "CHARTER_DATA_DIR": str(tmp_path),
        "DJANGO_SETTINGS_MODULE": "governance.settings",
        "HF_HUB_OFFLINE": "1",
        "PYTHONPATH": str(Path(__file__).parents[2]),
    }
    with fresh_postgres(env.get("DATABASE_URL")) as url:
        yield env | {"DATABASE_URL": url}


def stop_during_a_request(server, port, token):
    """The status of a request whose body, in chunks, follows the signal to stop."""
    with socket.create_connection(("127.0.0.1", port), timeout=30) as caller:
        caller.sendall(LAST_REQUEST.format(token=token).replace("\n", "\r\n").encode())
        assert b"100 Continue" in caller.recv(100)
        server.terminate()
        eventually(lambda: is_closed(port))
        caller.sendall(b'9\r\n{"body": \r\n9\r\n"Cycles"}\r\n0\r\n\r\n')
        return caller.makefile().readline()


def is_closed(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port))


def test_serve_sets_up_an_admin_runs_a_job_and_stops_gracefully(environment, tmp_path):
    port = free_port()
    server = subprocess.Popen(
        [CHARTER, "serve", "--demo", "--port", str(port)],
        env=environment | {"CHARTER_ACCESS_LOG": "true", "CHARTER_LOG_FORMAT": "json"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        token = next(
            re.search(r"charter_[\w-]+", line)[0] for line in server.stdout if "Bearer" in line
        )
        link = next(line.strip() for line in server.stdout if "/setup/" in line)
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=30) as browser:
            eventually(lambda: browser.get("/healthz").is_success)
            assert browser.get("/static/governance/charter.css").is_success
            browser.get(link)
            form = {"username": "ana", "password": "plum-kettle-47", "team": "Acme"}
            form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
            home = browser.post(link, data=form, follow_redirects=True).text
            switch = re.search(r'action="(/team/switch/\d+)"', home)[1]
            browser.post(switch, headers={"X-CSRFToken": browser.cookies["csrftoken"]})

            subprocess.run([CHARTER, "shell", "-c", ENQUEUE], env=environment, check=True)
            finished = "/admin/governance/job/?state__exact=done"
            eventually(lambda: "Smoke test" in browser.get(finished).text)
        assert "201" in stop_during_a_request(server, port, token)
    except BaseException:
        server.terminate()
        raise
    finally:
        # Every child holds the pipes, so they close only when none is left.
        _, errors = server.communicate(timeout=60)
    assert server.returncode == 0
    # A panic would not be JSON, and a hasty exit would lose the last line.
    assert "last-request" in [json.loads(line).get("request_id") for line in errors.splitlines()]
    assert {path.stat().st_mode & 0o077 for path in tmp_path.iterdir()} == {0}


@pytest.mark.parametrize("variable", ["DATABASE_URL", "CHARTER_DATA_DIR"])
def test_a_bad_setting_is_named_without_a_traceback(variable):
    env = os.environ | {"DJANGO_SETTINGS_MODULE": "governance.settings", variable: __file__}
    result = subprocess.run([CHARTER, "migrate"], env=env, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith(f"{variable} must be")


def test_serve_ends_with_the_cause_if_the_database_cannot_be_used(tmp_path):
    port = free_port()
    env = os.environ | {
        "DJANGO_SETTINGS_MODULE": "governance.settings",
        "CHARTER_DATA_DIR": str(tmp_path),
        "DATABASE_URL": f"sqlite:///{tmp_path}/absent/charter.db",
    }
    command = [CHARTER, "serve", "--port", str(port)]
    result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=90)
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert "The database cannot be used" in result.stderr


def test_a_taken_port_is_refused_even_if_its_holder_would_share_it():
    with (
        socket.create_server(("127.0.0.1", 0), reuse_port=True) as holder,
        pytest.raises(CommandError, match="already in use"),
    ):
        call_command("serve", port=holder.getsockname()[1])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"demo": True, "host": "0.0.0.0", "workers": 0}, "loopback"),
        ({"port": 70_000}, "--port"),
        ({"workers": 0}, "--workers"),
    ],
)
def test_bad_options_are_refused_before_anything_starts(options, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("serve", **options)
