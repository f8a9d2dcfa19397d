"""Whatever a subject can erase stands after its table's `padding`, and in no index."""

import uuid
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from django.db import models
from django.utils import timezone
from simple_history.manager import HistoryManager
from simple_history.models import HistoricalRecords

from governance.roles import Actor
from governance.scoping import ScopedModel
from memory import lines
from memory.erasure.columns import Padding

REVIEW_AFTER = timedelta(days=180)
EARLY_REVIEW_AFTER = timedelta(days=14)


class Policy(ScopedModel):
    tenant = models.OneToOneField("governance.Tenant", models.CASCADE, related_name="+")
    retention_days = models.PositiveIntegerField(null=True)

    def __str__(self) -> str:
        return "memory policy"


class Subject(ScopedModel):
    """One end user. The row outlives an erasure, without its name, so versions never restart."""

    tenant = models.ForeignKey("governance.Tenant", models.CASCADE, related_name="+")
    digest = models.CharField(max_length=32)
    checksum = models.PositiveIntegerField(null=True)
    """Of the name, while there is one."""
    paused = models.BooleanField(default=False)
    spent_version = models.PositiveBigIntegerField(default=0)
    """The highest version of any file that is gone. New files start above it."""
    erased_through = models.DateTimeField(default=timezone.now)
    """Ledger entries up to this time are already applied to this database."""
    scrub_due = models.BooleanField(default=False)
    snapshot_on = models.DateField(null=True)
    padding = Padding()
    name = models.CharField(max_length=200, blank=True)
    """The tenant's own id for the person."""
    snapshot = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "digest"], name="one_subject")]
        indexes = [
            models.Index(fields=["tenant", "checksum"]),
            models.Index(fields=["id"], condition=models.Q(scrub_due=True), name="to_scrub"),
        ]

    def __str__(self) -> str:
        return f"subject {self.reference}"

    @property
    def reference(self) -> str:
        """What staff and the audit log know the person by."""
        return self.digest[:12]

    @property
    def actor(self) -> Actor:
        """The person on their own page, as the audit log names them."""
        return Actor(tenant_id=self.tenant_id, member_id=0, name="(subject)", role="")


class Fact(NamedTuple):
    key: str
    line: str
    learned_on: date
    source: str
    review_on: date | None


class VersionManager(HistoryManager):
    @classmethod
    @cache
    def from_queryset(cls, queryset_class: type) -> type:
        """The library asks on each use of `history`, and making the class is a tenth of a write."""
        return super().from_queryset(queryset_class)


class File(ScopedModel):
    class State(models.TextChoices):
        VALID = "valid"
        UNCONFIRMED = "needs-confirmation"
        ARCHIVED = "archived"

    tenant_lookup = "subject__tenant"

    uid = models.UUIDField(default=uuid.uuid4)
    """Names the file in pages and in the ledger, where a path would give something away."""
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="files", db_index=False)
    checksum = models.PositiveIntegerField(default=0)
    """Of the key."""
    version = models.PositiveBigIntegerField()
    size = models.PositiveIntegerField(default=0)
    state = models.CharField(max_length=20, choices=State, default=State.VALID)
    updated_at = models.DateTimeField()
    used_on = models.DateField()
    review_on = models.DateField()
    unindexed = models.BooleanField(default=True)
    vector_model = models.TextField(blank=True)
    padding = Padding()
    # Short columns come first: SQLite reads through a row to reach the later ones.
    path = models.TextField()
    key = models.TextField()
    source = models.TextField()
    summary = models.TextField(blank=True)
    summary_given = models.BooleanField(default=False)
    aliases = models.JSONField(default=list)
    links = models.JSONField(default=list)
    claims = models.TextField(blank=True)
    body = models.TextField(blank=True)
    origins = models.JSONField(default=list)
    """For each of the body's facts: the day it was learned, from where, and any early review."""
    terms = models.TextField(blank=True)
    vectors = models.BinaryField(default=bytes)

    history = HistoricalRecords(
        cascade_delete_history=True,
        history_manager=VersionManager,
        excluded_fields=[
            *("uid", "size", "state", "used_on", "review_on", "unindexed", "vector_model"),
            *("checksum", "summary_given", "links", "claims", "origins", "terms", "vectors"),
        ],
    )

    class Meta:
        verbose_name = "memory file"
        indexes = [
            # The first two find a file. With the rest, totals and upkeep need not read any.
            models.Index(
                fields=["subject", "checksum", "size", "state", "unindexed", "vector_model"]
            ),
            models.Index(fields=["id"], condition=models.Q(unindexed=True), name="to_index"),
        ]

    def __str__(self) -> str:
        return str(self.uid)

    @property
    def given_summary(self) -> str:
        return self.summary if self.summary_given else ""

    @property
    def facts(self) -> list[Fact]:
        return [
            Fact(key, line, date.fromisoformat(day), source, due and date.fromisoformat(due))
            for (key, line), (day, source, due) in zip(
                lines.facts(self.body).items(), self.origins, strict=True
            )
        ]

    def set_origins(self, facts: list[Fact]) -> None:
        self.origins = [
            [
                fact.learned_on.isoformat(),
                fact.source,
                fact.review_on and fact.review_on.isoformat(),
            ]
            for fact in facts
        ]
        early = [fact.review_on for fact in facts if fact.review_on]
        self.review_on = min([timezone.localdate() + REVIEW_AFTER, *early])


class Question(ScopedModel):
    """Something that only the subject can settle."""

    class Kind(models.TextChoices):
        CONFLICT = "conflict"
        CONFIRMATION = "confirmation"

    tenant_lookup = "file__subject__tenant"

    file = models.ForeignKey(File, models.CASCADE, related_name="questions")
    kind = models.CharField(max_length=20, choices=Kind)
    asked_at = models.DateTimeField(default=timezone.now)
    padding = Padding()
    current = models.JSONField(default=list)
    proposed = models.JSONField(default=list)
    source = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"question {self.pk}"


class Tombstone(models.Model):
    """The keyed hash of a deleted line."""

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="tombstones", db_index=False)
    digest = models.CharField(max_length=32)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subject", "digest"], name="one_tombstone")]

    def __str__(self) -> str:
        return self.digest


class Access(models.Model):
    """Which token used a subject's memory on a day. Only the subject sees it."""

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="accesses", db_index=False)
    day = models.DateField()
    who = models.CharField(max_length=150)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subject", "day", "who"], name="one_access")]

    def __str__(self) -> str:
        return f"{self.who} on {self.day}"


class Export(models.Model):
    """That an admin took a copy of a subject's memory, and why. Only the subject sees it."""

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="exports")
    day = models.DateField(default=timezone.localdate)
    who = models.CharField(max_length=150)
    padding = Padding()
    reason = models.CharField(max_length=500)

    def __str__(self) -> str:
        return f"{self.who} on {self.day}"


class Pass(models.Model):
    """A way into the subject's pages: first a link, which redeeming turns into a cookie."""

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="passes")
    digest = models.CharField(max_length=64, unique=True)
    redeemed = models.BooleanField(default=False)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"pass for {self.subject}"
