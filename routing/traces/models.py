"""Traces, and the running totals that outlive them. No field holds the text of a message."""

from datetime import timedelta
from typing import Any

from django.db import models
from django.utils.crypto import salted_hmac

from charter_client.render import core_rules
from governance.roles import Actor
from rules.models import Move
from rules.models.prompts import PromptPart

TRACES_KEPT_FOR = timedelta(days=30)
TALLIES_KEPT_FOR = timedelta(days=400)
UNCHECKED: dict[str, Any] = {"db_index": False, "db_constraint": False}
"""Prompts and releases are never deleted, and checking two keys for each trace slows intake."""


def conversation_digest(prompt_id: int, conversation: str) -> str:
    """Senders often name a conversation after its user, so only a keyed hash is kept."""
    salt = f"conversation {prompt_id}"
    return salted_hmac(salt, conversation, algorithm="sha256").hexdigest()[:32]


def within_reach(actor: Actor, field: str = "release") -> models.Q:
    """A token limited to environments reaches only the releases that have been live in them."""
    if not actor.environments:
        return models.Q()
    moves = Move.objects.filter(environment__name__in=actor.environments)
    return models.Q(**{f"{field}__in": moves.values("release")})


class Trace(PromptPart):
    """One assembled turn. It is pruned, so what must last copies from it and keeps no key to it."""

    prompt = models.ForeignKey("rules.Prompt", models.CASCADE, related_name="+", **UNCHECKED)
    release = models.ForeignKey("rules.Release", models.CASCADE, related_name="+", **UNCHECKED)
    uid = models.CharField("id", max_length=200)
    """The sender's own id, unique within the prompt."""
    at = models.DateTimeField()
    conversation = models.CharField(max_length=32, blank=True)
    rules = models.JSONField(null=True)
    """The keys loaded beyond the release's resident text; None if the sender did not say."""
    block_lines = models.TextField(blank=True)
    """The name, length and hash of each block. Not JSON, whose quoting slows bulk inserts."""

    api = models.CharField(max_length=20, blank=True)
    input = models.PositiveBigIntegerField(null=True)
    """Every input token, cached or not; None until the usage arrives."""
    cache_read = models.PositiveIntegerField(null=True)
    output = models.PositiveIntegerField(null=True)

    out_of_bounds = models.BooleanField(null=True)
    """The verdict on the answer, if anyone has given one."""
    simulated = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["uid", "prompt"], name="one_trace_an_id")]
        indexes = [
            models.Index(fields=["prompt", "at"]),
            models.Index(fields=["conversation"]),
        ]

    def __str__(self) -> str:
        return f"{self.prompt} trace {self.uid}"

    @property
    def blocks(self) -> list[dict[str, Any]]:
        lines = (line.split(" ") for line in self.block_lines.splitlines())
        return [{"name": name, "length": int(size), "hash": digest} for name, size, digest in lines]

    @property
    def loaded_rules(self) -> list[str]:
        """The key of every rule known to have been in the turn, the resident ones first."""
        return [rule.key for rule in core_rules(self.release.catalogue)] + (self.rules or [])


class Intake(models.Model):
    """The lock that orders writes to one prompt's traces, without holding up its reviews."""

    prompt = models.OneToOneField(
        "rules.Prompt", models.CASCADE, primary_key=True, related_name="+"
    )

    def __str__(self) -> str:
        return f"Intake of {self.prompt}"


class Tally(models.Model):
    """The totals of one hour of one release, written in the transaction of its traces."""

    release = models.ForeignKey("rules.Release", models.CASCADE, related_name="+")
    hour = models.DateTimeField()
    simulated = models.BooleanField(default=False)

    traces = models.BigIntegerField(default=0)
    with_rules = models.BigIntegerField(default=0)
    """The traces that said which rules were loaded."""
    with_cache = models.BigIntegerField(default=0)
    """The traces whose provider said how much it read from its cache."""
    input = models.BigIntegerField(default=0)
    """The input tokens of those traces alone."""
    cache_read = models.BigIntegerField(default=0)
    judged = models.BigIntegerField(default=0)
    out_of_bounds = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["release", "hour", "simulated"], name="one_tally_an_hour"
            )
        ]

    def __str__(self) -> str:
        return f"{self.release} at {self.hour}"


class Sighting(models.Model):
    """When something last showed in a trace."""

    name = models.CharField(max_length=300)
    last_at = models.DateTimeField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name


class Sender(Sighting):
    """A token that runs a release."""

    release = models.ForeignKey("rules.Release", models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "name"], name="one_sender")]


class Load(Sighting):
    """A rule that was loaded on demand."""

    prompt = models.ForeignKey("rules.Prompt", models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["prompt", "name"], name="one_load")]
