"""Processes of the run's own, in a temporary folder and on free loopback ports."""

import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest
import redis

from tests.benchmarks.harness import CHARTER, eventually, free_port


def program(name):
    """Debian keeps PostgreSQL's server programs off the PATH."""
    folders = [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    if found := shutil.which(name, path=os.pathsep.join(folders)):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"It needs {name}.")


class Service:
    def __init__(self, command, log, is_ready=lambda: True, *, url="", **options):
        self.command, self.log, self.is_ready = command, log, is_ready
        self.url, self.options = url, options

    def start(self):
        def answers():
            assert self.process.poll() is None, self.log.read_text()
            with suppress(psycopg.OperationalError, redis.ConnectionError):
                return self.is_ready()

        with self.log.open("a") as log:
            self.process = psutil.Popen(self.command, stdout=log, stderr=log, **self.options)
        eventually(answers)

    def kill(self):
        """SIGKILL for it and its children, as when a machine loses power."""
        if self.process.poll() is not None:
            return
        # Stopped first, so that it cannot replace a child.
        self.process.suspend()
        family = [self.process, *self.process.children(recursive=True)]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        self.process.wait()
        eventually(lambda: not any(map(_is_alive, family)))


class Stack(ExitStack):
    """One installation, embedded until it is given PostgreSQL or Redis."""

    def __init__(self, logs):
        super().__init__()
        self.logs = logs
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.data = self.folder / "data"
        self.prefix = []
        """What Charter's commands are run through."""
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("CHARTER_")} | {
            "CHARTER_DATA_DIR": str(self.data),
            "DATABASE_URL": "",
            "DJANGO_SETTINGS_MODULE": "governance.settings",
            "HF_HUB_OFFLINE": "1",
            "REDIS_URL": "",
        }

    def postgres(self):
        folder, port, options = self.folder / "postgres", free_port(), {"cwd": self.folder}
        folder.mkdir()
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            options["user"] = pwd.getpwnam("nobody").pw_uid
            os.chown(folder, options["user"], -1)
            self.folder.chmod(0o711)
        create = [program("initdb"), "-D", folder, "-U", "charter", "-A", "trust", "-E", "UTF8"]
        subprocess.run([*create, "--no-sync"], check=True, stdout=subprocess.DEVNULL, **options)
        url = self.env["DATABASE_URL"] = f"postgresql://charter@127.0.0.1:{port}/postgres"
        command = [program("postgres"), "-D", folder, "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        return self._run("postgres", command, lambda: not psycopg.connect(url).close(), **options)

    def redis(self):
        """It keeps nothing on disk, so a kill loses every message."""
        port = free_port()
        url = self.env["REDIS_URL"] = f"redis://127.0.0.1:{port}/0"
        command = [
            program("redis-server"),
            "--bind",
            "127.0.0.1",
            "--port",
            str(port),
            "--save",
            "",
        ]
        return self._run("redis", command, redis.from_url(url).ping, cwd=self.folder)

    def web(self, *options):
        port = free_port()
        url, client = f"http://127.0.0.1:{port}", self.enter_context(httpx.Client(timeout=60))
        return self._run(
            f"web-{port}",
            [*self.prefix, CHARTER, "serve", "--port", str(port), *options],
            lambda: client.get(f"{url}/readyz").is_success,
            url=url,
            env=self.env,
        )

    def worker(self, name):
        return self._run(name, [*self.prefix, CHARTER, "worker"], env=self.env)

    def charter(self, *arguments):
        command = [*self.prefix, CHARTER, *arguments]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, check=False)

    def token(self, role, *, tenant="acme", user=""):
        issued = self.charter("token", "--tenant", tenant, "--user", user or role, "--role", role)
        assert issued.returncode == 0, issued.stderr
        return issued.stdout.strip()

    def _run(self, name, command, *is_ready, **options):
        service = Service(command, self.logs / f"{name}.log", *is_ready, **options)
        self.callback(service.kill)
        service.start()
        return service


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
