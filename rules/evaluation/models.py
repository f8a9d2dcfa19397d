from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from rules.cases.assertions import Assertion
from rules.evaluation import statistics
from rules.evaluation.statistics import Pairs, Verdict
from rules.models import Rule
from rules.models.prompts import PromptPart

VERDICTS = [(verdict.value, verdict.replace("-", " ")) for verdict in Verdict]


class ModelWork(PromptPart):
    """Background work that calls the language model, up to a cap."""

    prompt = models.ForeignKey("rules.Prompt", models.CASCADE, related_name="+")
    job = models.ForeignKey("governance.Job", models.SET_NULL, null=True, related_name="+")
    model = models.CharField(max_length=300)
    cap = models.PositiveIntegerField()
    calls = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    @property
    def working(self) -> bool:
        return bool(self.job and self.job.unfinished)

    @property
    def stopped_because(self) -> str:
        return self.job.note if self.job and not self.working else ""


class Run(ModelWork):
    class Kind(models.TextChoices):
        ADHERENCE = "adherence", "Adherence"
        AB = "ab", "A/B test"
        REGRESSION = "regression", "Regression"
        WEEKLY = "weekly", "Weekly high-risk run"

    kind = models.CharField(max_length=10, choices=Kind)
    release = models.ForeignKey("rules.Release", models.CASCADE, related_name="+")
    """What is tested; for a regression, what the change's edits are applied to."""
    change = models.ForeignKey("rules.Change", models.CASCADE, null=True, related_name="runs")
    edited_in = models.PositiveIntegerField(null=True)
    production = models.ForeignKey("rules.Release", models.CASCADE, null=True, related_name="+")
    started_by = models.ForeignKey("governance.Member", models.PROTECT, null=True, related_name="+")

    estimated_calls = models.PositiveIntegerField(null=True)
    estimated_tokens = models.PositiveBigIntegerField(null=True)
    ended_at = models.DateTimeField(null=True)
    cancelled = models.BooleanField(default=False)

    passed = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0)
    errors = models.PositiveIntegerField(default=0)
    """Trials with no outcome. They count as neither passed nor failed."""
    broken = models.JSONField(default=list)
    fixed = models.JSONField(default=list)
    """With `broken`, the ids of the cases that a change turns."""

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.prompt} run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def state(self) -> str:
        if self.ended_at:
            return "cancelled" if self.cancelled else "done"
        return "running" if self.working else "waiting"

    @cached_property
    def progress(self) -> dict[str, int]:
        done = models.Count("pk", filter=~models.Q(outcome=Trial.Outcome.PENDING))
        return self.trials.aggregate(done=done, total=models.Count("pk"))


class Trial(models.Model):
    """One case put to one version of the prompt. It copies the case, which may change meanwhile."""

    class Arm(models.TextChoices):
        TESTED = "tested"
        WITHOUT = "without"
        PRODUCTION = "production"

    class Outcome(models.TextChoices):
        PENDING = "pending"
        PASSED = "passed"
        FAILED = "failed"
        ERROR = "error"

    run = models.ForeignKey(Run, models.CASCADE, db_index=False, related_name="trials")
    case = models.PositiveBigIntegerField()
    arm = models.CharField(max_length=10, choices=Arm, default=Arm.TESTED)
    without = models.CharField(max_length=100, blank=True)
    sample = models.PositiveSmallIntegerField(default=0)
    request = models.JSONField()
    assertion_data = models.JSONField()
    rules = models.JSONField()

    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.PENDING)
    answer = models.TextField(blank=True)
    detail = models.TextField(blank=True)
    loaded = models.JSONField(default=list)
    """Those of `rules` that the model was given."""

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["run", "case", "arm", "without", "sample"], name="one_trial_a_case"
            )
        ]

    def __str__(self) -> str:
        return f"Case {self.case} in {self.run}"

    @property
    def assertions(self) -> list[Assertion]:
        return [Assertion.from_data(data) for data in self.assertion_data]

    @property
    def judged(self) -> bool:
        return self.outcome in (self.Outcome.PASSED, self.Outcome.FAILED)


class Score(models.Model):
    """What one run showed about one rule."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="scores")
    key = models.CharField(max_length=100)
    rule_digest = models.CharField(max_length=64)
    safety = models.BooleanField()
    model_judged = models.BooleanField()
    cases = models.PositiveIntegerField()
    passed = models.PositiveIntegerField()

    verdict = models.CharField(max_length=20, choices=VERDICTS, blank=True)
    paired = models.PositiveIntegerField(default=0)
    helped = models.PositiveIntegerField(default=0)
    hurt = models.PositiveIntegerField(default=0)
    unloaded = models.PositiveIntegerField(default=0)
    """Cases that did not load the rule, and so say nothing about it."""
    cases_needed = models.PositiveIntegerField(null=True)
    standing = models.BooleanField(default=False)
    """Whether the rule's verification rests on this verdict."""

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.key} in {self.run}"

    @property
    def pairs(self) -> Pairs:
        return Pairs(self.paired, self.helped, self.hurt)

    @property
    def adherence(self) -> dict[str, float] | None:
        if not self.cases:
            return None
        low, high = statistics.wilson_interval(self.passed, self.cases)
        return {"value": self.passed / self.cases, "low": low, "high": high}

    @property
    def effect(self) -> dict[str, float] | None:
        if not self.paired:
            return None
        low, high = statistics.effect_interval(self.pairs)
        return {"value": self.pairs.effect, "low": low, "high": high}

    @property
    def verification(self) -> str:
        if self.verdict == Verdict.EFFECTIVE:
            return Rule.Verification.EFFECTIVE
        needless = self.verdict in (Verdict.HARMFUL, Verdict.RETIRE) and not self.safety
        return Rule.Verification.RETIRE if needless else Rule.Verification.PENDING


class KeptReply(models.Model):
    """A reply that was paid for, under the hash of the model and all that it was sent."""

    prompt = models.ForeignKey("rules.Prompt", models.CASCADE, db_index=False, related_name="+")
    digest = models.CharField(max_length=64)
    data = models.TextField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["prompt", "digest"], name="one_kept_reply")]

    def __str__(self) -> str:
        return self.digest


class SecondOpinion(ModelWork):
    change = models.ForeignKey("rules.Change", models.CASCADE, related_name="second_opinions")
    opinions = models.JSONField(null=True)
    """By the id of the finding."""

    def __str__(self) -> str:
        return f"Second opinion of {self.change}"
