"""Keeping each rule's verification in step with the verdicts, which go stale."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

from django.db import transaction
from django.db.models import Max

from charter_client import catalogue
from charter_client.bundle_format import canonical
from governance import language_model
from governance.audit.log import record_system
from rules.catalogue.prompts import lock
from rules.catalogue.rows import save_with_history
from rules.evaluation.models import Score
from rules.evaluation.statistics import Verdict
from rules.models import Change, Prompt, Rule

TESTED_FIELDS = ("body", "priority", "layer", "scenario", "triggers", "phase", "replies")


def rule_digest(rule: catalogue.Rule) -> str:
    return hashlib.sha256(canonical([getattr(rule, name) for name in TESTED_FIELDS])).hexdigest()


class Staleness:
    def __init__(self, prompt: Prompt) -> None:
        self._prompt = prompt

    def of(self, score: Score) -> str:
        """Why the score no longer speaks for the rule; empty while it does."""
        rule = self._prompt.catalogue.rules_by_key.get(score.key)
        if rule is None or rule_digest(rule) != score.rule_digest:
            return "The rule has changed since."
        if language_model.configured() and language_model.model() != score.run.model:
            return f"It was measured with another model, {score.run.model}."
        # Two rules that say the same thing each look needless while the other is there.
        last = self._last_retirement if score.verdict == Verdict.RETIRE else None
        if last and last > score.run.created_at:
            return "Another rule has been retired since, and may have been covering for this one."
        return ""

    @cached_property
    def _last_retirement(self) -> datetime | None:
        retired = Rule.history.filter(prompt=self._prompt, active=False, change__isnull=False)
        return retired.aggregate(last=Max("history_date"))["last"]


def settle(prompt: Prompt, new: Sequence[Score] = ()) -> None:
    """Withdraw the verdicts that are stale or replaced, and apply the new. Hold the lock."""
    staleness = Staleness(prompt)
    fresh = {score.key: score for score in new if score.paired and not staleness.of(score)}
    standing = Score.objects.filter(run__prompt=prompt, standing=True).select_related("run")
    lapsed = {score.key: score for score in standing if score.key in fresh or staleness.of(score)}
    conclusive = {k: score for k, score in fresh.items() if score.verdict != Verdict.INCONCLUSIVE}
    Score.objects.filter(pk__in=[score.pk for score in lapsed.values()]).update(standing=False)
    Score.objects.filter(pk__in=[score.pk for score in conclusive.values()]).update(standing=True)

    altered = []
    for rule in prompt.rules.filter(active=True, key__in=[*lapsed, *conclusive]):
        was = rule.verification
        if rule.key in conclusive:
            rule.verification = conclusive[rule.key].verification
        elif was == lapsed[rule.key].verification:
            rule.verification = Rule.Verification.PENDING
        if rule.verification != was:
            altered.append(rule)
    if altered:
        reason = f"A/B test, run {new[0].run_id}" if new else "Its A/B verdict went stale"
        save_with_history(altered, member_id=None, reason=reason)
        verifications = {rule.key: rule.verification for rule in altered}
        record_system(prompt.tenant_id, "rule.verified", prompt, rules=verifications)


def settle_after_merge(*, instance: Change, **_: object) -> None:
    if instance.state == Change.State.MERGED:
        settle(instance.prompt)


def settle_after_new_model() -> None:
    if not language_model.configured():
        return
    stale = Score.objects.filter(standing=True).exclude(run__model=language_model.model())
    for prompt in Prompt.objects.filter(pk__in=stale.values("run__prompt"), archived_at=None):
        with transaction.atomic():
            settle(lock(prompt.pk))
