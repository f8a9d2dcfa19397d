"""Making a release and pointing an environment at one. Callers hold the prompt's lock."""

from dataclasses import replace

import toktok
from django.db.models import Max

from charter_client.bundle_format import build_bundle, canonical
from charter_client.catalogue import Catalogue
from governance.audit.log import record
from governance.roles import Actor
from rules.models import Change, Environment, Move, Prompt, Release, ReleaseContent
from rules.review.edits import brief


def count_tokens(text: str) -> int:
    """Exact for OpenAI's o200k models, and an estimate for the rest."""
    return toktok.batch_count([text], "o200k_base")[0]


def bundle_of(prompt: Prompt, catalogue: Catalogue, number: int = 0) -> dict:
    """The bundle that a catalogue would be released as. Number 0 is a preview."""
    return build_bundle(catalogue, prompt=prompt.slug, release=number, count_tokens=count_tokens)


def as_stored(catalogue: Catalogue) -> str:
    rules = [brief(rule) for rule in catalogue.rules]
    return canonical(replace(catalogue, rules=()).to_data() | {"rules": rules}).decode()


def publish(actor: Actor, change: Change, catalogue: Catalogue) -> Release:
    prompt = change.prompt
    number = 1 + (prompt.releases.aggregate(last=Max("number"))["last"] or 0)
    bundle = bundle_of(prompt, catalogue, number)
    release = prompt.releases.create(
        number=number,
        fingerprint=bundle["fingerprint"],
        resident_chars=bundle["resident"]["chars"],
        change=change,
        created_by_id=actor.member_id,
    )
    ReleaseContent.objects.create(
        release=release,
        bundle=canonical(bundle).decode(),
        catalogue=as_stored(catalogue),
    )
    record(
        actor,
        "release.published",
        release,
        fingerprint=release.fingerprint,
        self_approved=change.self_approved,
    )
    return release


def move(actor: Actor, name: str, release: Release, reason: str) -> Move:
    environment, _ = Environment.objects.update_or_create(
        prompt=release.prompt, name=name, defaults={"release": release}
    )
    record(actor, "environment.moved", environment, release=release.number)
    return environment.moves.create(release=release, by_id=actor.member_id, reason=reason)
