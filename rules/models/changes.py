from django.db import models
from django.urls import reverse
from django.utils import timezone

from charter_client.catalogue import Catalogue
from rules.checks.finding import Finding
from rules.models.fields import MaskedText
from rules.models.prompts import PromptPart
from rules.review.edits import Edit

QUESTIONS = {
    "necessity": "Must it be resident?",
    "effectiveness": "What shows that it works?",
    "retirement": "When can it go?",
}


class Change(PromptPart):
    class State(models.TextChoices):
        OPEN = "open"
        MERGED = "merged"
        CLOSED = "closed"

    class Kind(models.TextChoices):
        EDIT = "edit"
        IMPORT = "import"
        PUSH = "push"
        SLIM = "slim"
        REVERT = "revert"
        EMERGENCY = "emergency"
        PURGE = "purge"

    BULKY = ("edit_data", "finding_data")
    """The fields that a list should defer."""

    prompt = models.ForeignKey("Prompt", models.PROTECT, related_name="changes")
    title = models.CharField(max_length=200)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.EDIT)
    source = models.CharField(max_length=64, blank=True)
    """For a push, a digest that is the same for every push from one export of one folder."""
    metadata = models.JSONField(default=dict)
    """For an import, what the rule file said of when it applies."""
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    author = models.ForeignKey("governance.Member", models.PROTECT, related_name="+")
    editors = models.ManyToManyField("governance.Member", related_name="edited_changes")
    created_at = models.DateTimeField(default=timezone.now)

    revision = models.PositiveIntegerField(default=1)
    answers = models.JSONField(default=dict)
    edit_data = models.JSONField(default=list)
    edited_in = models.PositiveIntegerField(default=1)
    """The last revision that altered the edits. New answers alone need no new checks."""
    stewardship = models.JSONField(default=dict)
    """The owners and review dates that rules take on merging, by key."""

    finding_data = models.JSONField(null=True)
    """None until the checks have finished on these edits."""
    by_words_alone = models.BooleanField(default=False)
    """Whether the checks ran without the embedding model."""
    job = models.ForeignKey("governance.Job", models.SET_NULL, null=True, related_name="+")
    base = models.ForeignKey("Release", models.PROTECT, null=True, related_name="+")
    """The head that the checks ran against; once the change ends, the head that it ended on."""

    ended_at = models.DateTimeField(null=True)
    release = models.ForeignKey("Release", models.PROTECT, null=True, related_name="+")
    self_approved = models.BooleanField(default=False)
    flagged = models.BooleanField(default=False)
    """An emergency rule or a purge, which is live and still waits for its review."""

    _parsed: tuple[object, list[Edit]] = None, []

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["prompt", "state"])]
        constraints = [
            models.CheckConstraint(
                name="merged_changes_have_a_release",
                condition=models.Q(state="merged", release__isnull=False)
                | (~models.Q(state="merged") & models.Q(release__isnull=True)),
            )
        ]

    def __str__(self) -> str:
        return f"{self.prompt} change {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("change", args=[self.pk])

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN

    @property
    def outdated(self) -> bool:
        """Whether something has merged since the checks ran."""
        checked = self.is_open and self.finding_data is not None
        return checked and self.base_id != self.prompt.head_id

    @property
    def checks_failed(self) -> bool:
        job = self.job if self.finding_data is None else None
        return job is not None and job.state == job.State.FAILED

    @property
    def before(self) -> Catalogue:
        release = self.prompt.head if self.is_open else self.base
        return release.catalogue if release else Catalogue()

    @property
    def edits(self) -> list[Edit]:
        """Parsed once for each value of `edit_data`, as there may be thousands."""
        if self._parsed[0] is not self.edit_data:
            self._parsed = self.edit_data, [Edit.from_data(data) for data in self.edit_data]
        return self._parsed[1]

    @edits.setter
    def edits(self, edits: list[Edit]) -> None:
        self.edit_data = [edit.to_data() for edit in edits]
        self._parsed = self.edit_data, edits

    @property
    def findings(self) -> list[Finding]:
        return [Finding.from_data(data) for data in self.finding_data or ()]


class Statement(models.Model):
    """Something that a member put on the record."""

    by = models.ForeignKey("governance.Member", models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    text = MaskedText(blank=True)

    class Meta:
        abstract = True
        ordering = ["id"]


class Comment(Statement):
    change = models.ForeignKey(Change, models.CASCADE, related_name="comments")

    def __str__(self) -> str:
        return f"Comment by {self.by}"


class Review(Statement):
    """A verdict on one revision. A reviewer's last one stands."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="reviews")
    revision = models.PositiveIntegerField()
    approves = models.BooleanField()

    def __str__(self) -> str:
        return f"Review by {self.by}"


class Waiver(Statement):
    prompt = models.ForeignKey("Prompt", models.CASCADE, related_name="waivers")
    change = models.ForeignKey(Change, models.CASCADE, null=True, related_name="waivers")
    """None when a finding already in the prompt was waived, from its health page."""
    finding = models.CharField(max_length=100)

    def __str__(self) -> str:
        return f"Waiver of {self.finding}"


class BudgetException(Statement):
    """Once its change merges it covers later ones too, up to its ceilings, until it expires."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="exceptions")
    expires_on = models.DateField()
    ceilings = models.JSONField(default=dict)
    loosens = models.JSONField(default=dict)
    """The looser settings that the admin saw and allowed."""

    def __str__(self) -> str:
        return f"Exception until {self.expires_on}"
