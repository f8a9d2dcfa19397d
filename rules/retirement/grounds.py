"""The reasons for retirement that the catalogue and its stewardship give."""

from collections import defaultdict
from collections.abc import Iterator

from django.utils import timezone

from charter_client import catalogue
from rules.catalogue.health import current_health, findings_of, standing_waivers
from rules.models import Prompt, Rule
from rules.retirement.queue import Reason

MOSTLY = 0.6


def shown_useless(prompt: Prompt) -> Iterator[Reason]:
    rules = prompt.rules.filter(active=True, verification=Rule.Verification.RETIRE)
    for key in rules.values_list("key", flat=True):
        yield Reason(key, "useless", "A test or a reviewer found it safe to retire.")


def expired(prompt: Prompt) -> Iterator[Reason]:
    today = timezone.localdate().isoformat()
    for rule in prompt.catalogue.rules:
        if rule.layer == "L4" and "" < rule.expires_on < today:
            yield Reason(rule.key, "expired", f"This fact held until {rule.expires_on}.")


def duplicated(prompt: Prompt) -> Iterator[Reason]:
    """Rules that mostly repeat others. Of each set of repeats, the one to keep is never named."""
    rules, waivers = prompt.catalogue.rules_by_key, standing_waivers(prompt)
    repeated: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for finding in findings_of(current_health(prompt)):
        if finding.check == "duplicate" and finding.id not in waivers:
            kept = min((rules[key] for key in finding.rules), key=_precedence)
            for key, quote in zip(finding.rules, finding.quotes, strict=True):
                if key != kept.key and _loads_wherever(kept, rules[key]):
                    repeated[key][quote] = kept.key
    for key, quotes in repeated.items():
        if sum(map(len, quotes)) >= MOSTLY * len(rules[key].body):
            others = ", ".join(sorted(set(quotes.values())))
            yield Reason(key, "duplicate", f"It repeats {others}.")


def ownerless(prompt: Prompt) -> Iterator[Reason]:
    rules = prompt.rules.filter(active=True)
    orphans = rules.exclude(owner__active=True, owner__user__is_active=True)
    for key, owner in orphans.values_list("key", "owner__user__username"):
        yield Reason(key, "ownerless", f"Its owner, {owner}, is no longer active.")


def overdue(prompt: Prompt) -> Iterator[Reason]:
    rules = prompt.rules.filter(active=True, review_on__lt=timezone.localdate())
    for key, day in rules.values_list("key", "review_on"):
        yield Reason(key, "overdue", f"Its review was due on {day}.")


def _precedence(rule: catalogue.Rule) -> tuple[str, bool, int, float]:
    """One order for all findings, so that two rules are never each retired for the other."""
    return rule.layer, rule.priority != catalogue.SAFETY, -len(rule.body), rule.position


def _loads_wherever(kept: catalogue.Rule, other: catalogue.Rule) -> bool:
    if kept.phase == "answer" and other.phase != "answer":
        return False
    loaded_by = ("layer", "scenario", "triggers", "examples")
    return kept.resident or all(getattr(kept, name) == getattr(other, name) for name in loaded_by)
