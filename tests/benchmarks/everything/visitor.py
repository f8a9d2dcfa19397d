"""One person with a browser, tokens and a terminal, who notes how long everything takes."""

import random
import re
import statistics
import subprocess
import time
from datetime import timedelta

import httpx
from django.db.models import F
from django.urls import reverse

from governance.api.problems import API_PATHS
from governance.models import Job
from rules.models import Prompt, Release
from tests.benchmarks.everything.installation import SLUG
from tests.benchmarks.harness import CHARTER, PATIENCE_SECONDS, eventually

REPEATS = 3
CSRF = "b" * 32


class Visitor:
    def __init__(self, server, team, size, *, only="", clock=time.perf_counter):
        self.server, self.team, self.size, self.only, self.clock = server, team, size, only, clock
        self.chance = random.Random(3)
        self.tokens = {role: team.token(role) for role in ("admin", "agent")}
        session = team.pages("admin").cookies["sessionid"].value
        self.http = httpx.Client(
            base_url=server.url,
            cookies={"sessionid": session, "csrftoken": CSRF},
            headers={"X-CSRFToken": CSRF},
            timeout=PATIENCE_SECONDS,
        )
        self.rows = {}
        """The milliseconds of each first call and, for a read, the median of its repeats."""
        self.seen = set()
        eventually(lambda: not self._working())

    @property
    def prompt(self):
        return Prompt.objects.get(tenant=self.team.tenant, slug=SLUG)

    def get(self, name, *args, **options):
        """A read, which nothing else depends on."""
        self.send("GET", name, *args, read=True, **options)

    def post(self, name, *args, **options):
        return self.send("POST", name, *args, **options)

    def send(self, method, name, *args, role="admin", kind="", note="", read=False, **options):
        url = reverse(name, args=args)
        is_api = url.startswith(API_PATHS)
        if is_api:
            bearer = {"Authorization": f"Bearer {self.tokens[role]}"}
            options["headers"] = options.get("headers", {}) | bearer

        def request():
            reply = self.http.request(method, url, **options)
            if reply.is_error or "login/" in reply.headers.get("Location", ""):
                raise RuntimeError(f"{method} {url}: {reply.status_code} {reply.text[:300]}")
            return reply

        kind = kind or ("endpoint" if is_api else "page" if method == "GET" else "form")
        self.seen.add(name)
        return self.time(kind, f"{method} {name}", request, note=note, read=read)

    def run(self, command, *args, note=""):
        env = self.server.env | {
            "CHARTER_URL": self.server.url,
            "CHARTER_TOKEN": self.tokens["admin"],
        }

        def run():
            done = subprocess.run([CHARTER, command, *args], env=env, capture_output=True)
            # `check` ends with 1 when it has found errors.
            if done.returncode > (command == "check"):
                raise RuntimeError(f"charter {command}: {done.stderr.decode()}")

        self.seen.add(f"charter {command}")
        self.time("command", f"charter {command}", run, note=note)

    def call(self, method, *args, read=True, **options):
        name = method.__qualname__
        self.seen.add(name)

        def call():
            result = method(*args, **options)
            return list(result) if hasattr(result, "__next__") else result

        return self.time("client", name, call, read=read)

    def time(self, kind, name, call, *, note="", read=False):
        name = f"`{name}`, {note}" if note else f"`{name}`"
        wanted = re.search(self.only, name)
        if read and not wanted:
            return None
        self._forget_catalogues()
        first, result = self._timed(call)
        if self._working():
            began = time.perf_counter()
            eventually(lambda: not self._working())
            if wanted:
                self.rows.setdefault(("job", name), ((time.perf_counter() - began) * 1e3, None))
        if wanted:
            again = [self._timed(call)[0] for _ in range(REPEATS if read else 0)]
            self.rows.setdefault((kind, name), (first, statistics.median(again) if again else None))
        return result

    def _timed(self, call):
        began = self.clock()
        result = call()
        return (self.clock() - began) * 1e3, result

    def _working(self):
        return Job.objects.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING]).exists()

    def _forget_catalogues(self):
        """As after a restart: the server keeps a catalogue under the time of its release."""
        recent = Release.objects.filter(prompt__slug=SLUG, number__gt=self.size.releases - 3)
        recent.update(created_at=F("created_at") + timedelta(microseconds=1))
