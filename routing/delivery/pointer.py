"""Which release a request means, found in the same query that checks its token."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db import connection

from charter_client import Bundle
from governance.api.authentication import identify
from governance.caching import MILLION, cache_up_to
from governance.errors import InvalidError, NotFoundError
from governance.roles import Actor
from rules.models import Environment, Release, ReleaseContent
from rules.models.releases import PRODUCTION

OF_PROMPT = """
SELECT found.id || ' ' || found.number || '-' || found.fingerprint
FROM rules_prompt prompt JOIN rules_release found ON found.prompt_id = prompt.id
{join}
WHERE prompt.tenant_id = member.tenant_id AND prompt.slug = %(slug)s AND prompt.archived_at IS NULL
"""
BY_ENVIRONMENT = (
    OF_PROMPT.format(
        join="JOIN rules_environment environment"
        " ON environment.prompt_id = prompt.id AND environment.release_id = found.id"
    )
    + "AND environment.name = %(environment)s"
)
BY_NUMBER = (
    OF_PROMPT.format(join="") + "AND found.number = %(number)s AND found.withdrawn_at IS NULL"
)
FOR_MEMBER = "SELECT ({}) FROM governance_member member WHERE member.id = %(member)s"
INDEX_CHARS = 100_000
"""What the index of even a small bundle counts for in the cache."""


@dataclass(frozen=True)
class Wanted:
    slug: str
    environment: str = PRODUCTION
    number: int | None = None

    @classmethod
    def parse(cls, slug: str, environment: str | None, release: str | None) -> "Wanted":
        if release is None:
            return cls(slug, environment or PRODUCTION)
        if environment:
            raise InvalidError("Ask for an environment or a release, not both.")
        if not (release.isdecimal() and len(release) < 10):
            raise InvalidError("A release is named by its number.", field="release")
        return cls(slug, number=int(release))

    @classmethod
    def from_query(cls, slug: str, query: Mapping[str, Any]) -> "Wanted":
        return cls.parse(slug, query.get("environment"), query.get("release"))

    @property
    def subquery(self) -> str:
        """SQL whose parameters are this object's fields."""
        return BY_ENVIRONMENT if self.number is None else BY_NUMBER

    @property
    def missing(self) -> NotFoundError:
        which = f"in {self.environment}" if self.number is None else self.number
        return NotFoundError(f"There is no such prompt, or it has no release {which}.")


@dataclass(frozen=True)
class Pointer:
    """One release. It never changes, so what is read through it can be kept."""

    release_id: int
    version: str

    @classmethod
    def of(cls, release: Release) -> "Pointer":
        return cls(release.pk, f"{release.number}-{release.fingerprint}")


def identify_and_find(secret: str, wanted: Wanted) -> tuple[Actor, Pointer | None]:
    """The token's actor, and the release if it exists and the token reaches it."""
    actor, found = identify(secret, wanted.subquery, **vars(wanted))
    return actor, _pointer(actor, wanted, found)


def find(actor: Actor, wanted: Wanted) -> Pointer:
    """The same for an actor who is already known."""
    with connection.cursor() as cursor:
        cursor.execute(
            FOR_MEMBER.format(wanted.subquery), {"member": actor.member_id, **vars(wanted)}
        )
        [found] = cursor.fetchone()
    if (pointer := _pointer(actor, wanted, found)) is None:
        raise wanted.missing
    return pointer


def _pointer(actor: Actor, wanted: Wanted, found: str | None) -> Pointer | None:
    if found is None:
        return None
    release_id, version = found.split()
    pointer = Pointer(int(release_id), version)
    return pointer if _reaches(actor, wanted, pointer) else None


def _reaches(actor: Actor, wanted: Wanted, pointer: Pointer) -> bool:
    if not actor.reaches_prompt(wanted.slug):
        return False
    if wanted.number is None:
        return actor.reaches_environment(wanted.environment)
    if not actor.environments:
        return True
    # A conversation stays pinned to a release after its environment has moved on.
    once_live = Environment.objects.filter(moves__release=pointer.release_id)
    return once_live.filter(name__in=actor.environments).exists()


@cache_up_to(50 * MILLION, lambda content, _: len(content))
def bundle_bytes(pointer: Pointer) -> bytes:
    content = ReleaseContent.objects.values_list("bundle", flat=True)
    return content.get(pk=pointer.release_id).encode()


@cache_up_to(50 * MILLION, lambda content, _: len(content))
def resident_bytes(pointer: Pointer) -> bytes:
    return json.loads(bundle_bytes(pointer))["resident"]["text"].encode()


@cache_up_to(30 * MILLION, lambda _, pointer: INDEX_CHARS + len(bundle_bytes(pointer)))
def bundle_at(pointer: Pointer) -> Bundle:
    return Bundle(json.loads(bundle_bytes(pointer)))
