"""From a request to a route: what loads and why, and how much thinking to buy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from charter_client.catalogue import SAFETY, Catalogue
from charter_client.dispatch import Dispatch, dispatch_locally, ready_reply
from charter_client.patterns import Patterns
from charter_client.request import Request
from charter_client.turn_budget import Shortlist, Target, loads_with_scenario

if TYPE_CHECKING:
    from charter_client.ranking import Ranker

Dispatcher = Callable[[str], Dispatch]
STANDING = ("entry_point", "source")
"""The grounds that do not depend on the message, and so may shape the prefix."""


class Reason(NamedTuple):
    kind: str
    """`scenario`, `rule` or `tier`."""
    key: str
    by: str
    """`entry_point`, `source`, `pattern`, `semantic`, `keyword`, `dispatcher` or `scenario`."""
    detail: str
    """For people. It never quotes the message, so a route can be logged."""
    score: float | None = None


@dataclass(frozen=True, kw_only=True)
class Route:
    scenarios: tuple[str, ...]
    """Best first: those that the message chose, then those of the entry point and sources."""
    reasons: tuple[Reason, ...]
    """In the order in which their rules claim the turn budget."""
    matching: str
    """`semantic`, or `keyword` when no embedding model read the message."""
    risk: str | None
    language: str | None
    tier: int
    pool: str | None
    max_iterations: int
    reply: str | None
    """At tier 0, the answer to give without calling a model."""

    def to_data(self) -> dict[str, Any]:
        reasons = [reason._asdict() for reason in self.reasons]
        return {**vars(self), "scenarios": list(self.scenarios), "reasons": reasons}


class Router:
    def __init__(self, catalogue: Catalogue, ranker: "Ranker | None" = None) -> None:
        self.ranker = ranker
        """A request without a message needs none."""
        self._catalogue = catalogue
        self._scenarios = {scenario.key: scenario for scenario in catalogue.scenarios}
        self._standing = [s for s in catalogue.scenarios if s.entry_points or s.sources]
        self._shortlist = Shortlist(catalogue)
        self._guards: dict[str, list[str]] = {}
        for rule in catalogue.rules:
            if rule.layer == "L3" and loads_with_scenario(rule):
                self._guards.setdefault(rule.scenario, []).append(rule.key)
        self._triggers = [
            ("rule", rule.key, pattern)
            for rule in catalogue.rules
            if rule.layer == "L3" or rule.replies
            for pattern in rule.triggers
        ] + [("scenario", s.key, pattern) for s in catalogue.scenarios for pattern in s.patterns]
        self._patterns = Patterns([pattern for _, _, pattern in self._triggers])

    def match(self, request: Request, dispatcher: Dispatcher | None = None) -> Route:
        message = request.message
        ranking = self.ranker.rank(message) if self.ranker and message.strip() else None
        scores = {(kind, key): score for kind, key, score in ranking.matches} if ranking else {}
        triggered = [
            Reason(kind, key, "pattern", f"matches {pattern}", scores.get((kind, key)))
            for kind, key, pattern in map(
                self._triggers.__getitem__, self._patterns.search(message)
            )
            if message
        ]
        triggered.sort(key=lambda reason: -(reason.score or 0))
        certain: dict[Target, Reason] = {}
        for reason in triggered:
            certain.setdefault(reason[:2], reason)
            scores.pop(reason[:2], None)
        similar = []
        if ranking:
            detail = f"resembles its examples and text (threshold {ranking.threshold})"
            order = self._shortlist.order(list(certain), scores, ranking.spread)
            similar = [Reason(*target, ranking.method, detail, scores[target]) for target in order]
        standing = self._standing_reasons(request)
        reasons = [*certain.values(), *similar, *standing]
        best_first = [*certain.values(), *sorted(similar, key=lambda r: -(r.score or 0)), *standing]
        keys = tuple(dict.fromkeys(r.key for r in best_first if r.kind == "scenario"))
        # The prefix holds L2 only, so a standing scenario's safety rules come with the turn.
        reasons += (
            Reason("rule", key, "scenario", f"a safety rule of {reason.key}")
            for reason in standing
            for key in self._guards.get(reason.key, ())
        )
        scenarios = [self._scenarios[key] for key in keys]

        rules = [self._catalogue.rules_by_key[r.key] for r in triggered if r.kind == "rule"]
        if answering := [rule for rule in rules if rule.replies]:
            rule = min(answering, key=lambda rule: rule.priority != SAFETY)
            language, reply = ready_reply(rule.replies, message)
            dispatch = Dispatch(language, 0, f"{rule.key} has a ready reply")
        else:
            dispatch, reply = (dispatcher or dispatch_locally)(message), None
        tier = dispatch.tier
        reasons.append(Reason("tier", str(tier), "dispatcher", dispatch.reason))
        demanding = max(scenarios, key=lambda scenario: scenario.least_tier, default=None)
        if demanding and 0 < tier < demanding.least_tier:
            tier = demanding.least_tier
            reasons.append(Reason("tier", str(tier), "scenario", f"{demanding.key} needs it"))

        settings = self._catalogue.settings
        pools, caps = settings.pools[:tier], settings.max_iterations[:tier]
        return Route(
            scenarios=keys,
            reasons=tuple(reasons),
            matching=ranking.method if ranking else "keyword",
            risk=next((scenario.risk for scenario in scenarios if scenario.risk), None),
            language=dispatch.language,
            tier=tier,
            pool=pools[-1] if pools else None,
            max_iterations=caps[-1] if caps else 0,
            reply=reply,
        )

    def _standing_reasons(self, request: Request) -> list[Reason]:
        reasons = []
        for scenario in self._standing:
            if request.entry_point in scenario.entry_points:
                detail = f"the entry point is {request.entry_point}"
                reasons.append(Reason("scenario", scenario.key, "entry_point", detail))
            elif connected := [name for name in scenario.sources if name in request.sources]:
                detail = f"{', '.join(connected)} connected"
                reasons.append(Reason("scenario", scenario.key, "source", detail))
        return reasons
