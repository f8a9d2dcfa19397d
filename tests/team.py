"""A tenant and its people, as tests need them."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.contrib.auth.models import User
from django.db import connection
from django.test import Client, TestCase
from rest_framework.test import APIClient

from governance.models import Member, Tenant, Token
from governance.models.tokens import digest
from governance.roles import MACHINE_ROLES


class RunsJobs:
    """Run a request's jobs when it ends, though the test's own transaction never commits."""

    def request(self, **request):
        with TestCase.captureOnCommitCallbacks(execute=True):
            return super().request(**request)


class Pages(RunsJobs, Client):
    pass


class Api(RunsJobs, APIClient):
    """Takes paths relative to /api/v1/, and sends JSON."""

    def __init__(self, token):
        super().__init__()
        self.default_format = "json"
        self.token = token
        self.credentials(HTTP_AUTHORIZATION=f"Bearer {token}")

    def generic(self, method, path, *args, **kwargs):
        path = path if path.startswith(("/", "http")) else f"/api/v1/{path}"
        return super().generic(method, path, *args, **kwargs)


class Team:
    """Members come into being when first asked for, so a test decides how many reviewers exist."""

    def __init__(self, slug):
        self.tenant = Tenant.objects.create(slug=slug, name=slug.title())

    def member(self, role, name=None):
        user, _ = User.objects.get_or_create(username=name or f"{self.tenant.slug}-{role}")
        return Member.objects.get_or_create(tenant=self.tenant, user=user, defaults={"role": role})[
            0
        ]

    def actor(self, role, name=None):
        return self.member(role, name).actor

    def token(self, role, name=None, **limits):
        secret = f"charter_{secrets.token_urlsafe()}"
        owner = self.member("viewer" if role in MACHINE_ROLES else role, name)
        Token.objects.create(owner=owner, name=role, role=role, digest=digest(secret), **limits)
        return secret

    def api(self, role, name=None, **limits):
        return Api(self.token(role, name, **limits))

    def pages(self, role, name=None):
        client = Pages()
        client.force_login(self.member(role, name).user)
        return client


def at_once(calls):
    """Run the calls in threads, each on its own database connection, and return their results."""
    start = Barrier(len(calls))

    def run(call):
        start.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))
