"""A real `charter serve` on loopback, and ways to load it and time it."""

import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil
import psycopg

CHARTER = Path(sys.executable).with_name("charter")
PATIENCE_SECONDS = 120
ANSWERS = dict.fromkeys(("necessity", "effectiveness", "retirement"), "It is a benchmark.")
EXCEPTION = {"reason": "It is a benchmark.", "expires_on": "2099-01-01"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def eventually(condition):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if value := condition():
                return value
        time.sleep(0.1)
    raise TimeoutError(f"It did not happen within {PATIENCE_SECONDS} seconds.")


@contextmanager
def fresh_postgres(url):
    """The URL of a new database on the server that `url` names; empty, for SQLite, without one."""
    if not url:
        yield ""
        return
    name = f"charter_bench_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(url)._replace(scheme="postgresql", path=name).geturl()
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@dataclass
class Server:
    url: str
    process: psutil.Process
    env: dict

    def token(self, role):
        command = [CHARTER, "token", "--tenant", "bench", "--user", role, "--role", role]
        return subprocess.check_output(command, env=self.env, text=True).strip()

    def api(self, role):
        """A client for paths under /api/v1/, which raises on any refusal."""
        return httpx.Client(
            base_url=f"{self.url}/api/v1/",
            headers={"Authorization": f"Bearer {self.token(role)}"},
            event_hooks={"response": [httpx.Response.raise_for_status]},
            timeout=PATIENCE_SECONDS,
        )


@contextmanager
def serving(*, database_url="", workers=1):
    """`charter serve` with a data folder of its own, which holds the database if none is named."""
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {
            "CHARTER_DATA_DIR": folder,
            "DATABASE_URL": database_url,
            "DJANGO_SETTINGS_MODULE": "governance.settings",
            "HF_HUB_OFFLINE": "1",
            "REDIS_URL": "",
        }
        command = [CHARTER, "serve", "--port", str(port), "--workers", str(workers)]
        process = psutil.Popen(command, env=env, stdout=subprocess.DEVNULL)
        server = Server(f"http://127.0.0.1:{port}", process, env)
        try:
            with httpx.Client(base_url=server.url, timeout=PATIENCE_SECONDS) as client:
                eventually(lambda: process.poll() is not None or client.get("/healthz").is_success)
            if process.poll() is not None:
                raise RuntimeError("The server did not start.")
            yield server
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
            process.wait()


def go_live(admin, slug, change):
    """As a team's only admin, take a change, as the API returned it, to production."""
    path = f"changes/{change['id']}"

    def blockers():
        return {blocker["code"] for blocker in admin.get(path).json()["blockers"]}

    eventually(lambda: "checking" not in blockers())
    change = admin.patch(path, json={"answers": ANSWERS}).json()
    if "budget" in blockers():
        admin.post(f"{path}/exception", json=EXCEPTION)
    admin.post(f"{path}/approve", json={"revision": change["revision"]})
    release = admin.post(f"{path}/merge").json()["release"]
    admin.put(f"prompts/{slug}/environments/production", json={"release": release})


def cpu_seconds(process):
    """What a process and its descendants have used so far."""
    return sum(sum(each.cpu_times()[:2]) for each in [process, *process.children(recursive=True)])


@dataclass(frozen=True)
class Load:
    per_second: float
    cpu_microseconds: float
    """Of the server's own processes, for each request."""


def wrk(url, process, *, headers=None, seconds=5):
    """Load a URL over 16 connections. Any reply other than 2xx or 3xx spoils the run."""
    command = ["wrk", "-t1", "-c16", f"-d{seconds}s", url]
    command += [f"-H{name}: {value}" for name, value in (headers or {}).items()]
    before = cpu_seconds(process)
    report = subprocess.check_output(command, text=True)
    used = cpu_seconds(process) - before
    if "Non-2xx" in report:
        raise RuntimeError(report)
    requests = int(re.search(r"(\d+) requests in", report)[1])
    return Load(float(re.search(r"Requests/sec:\s*([\d.]+)", report)[1]), used / requests * 1e6)


def milliseconds(call, *, times=300):
    """The median and the 95th percentile of a call's wall-clock time, after one to warm up."""
    call()
    samples = []
    for _ in range(times):
        began = time.perf_counter()
        call()
        samples.append((time.perf_counter() - began) * 1e3)
    return statistics.median(samples), statistics.quantiles(samples, n=20)[-1]
