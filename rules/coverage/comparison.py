"""Coverage before and after a change, by each way of matching, and what it lost. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from charter_client.catalogue import Catalogue
from charter_client.embeddings import Embedder
from rules.checks.finding import Finding
from rules.checks.reporting import ERROR, WARNING, report
from rules.coverage.scoring import Coverage, Outcome, Sample, held_out, score

WORDING = {"semantic": "with embeddings", "keyword": "by keyword"}
RULES_NAMED = 20
ADVICE = "Give the missed rules examples or triggers, or keep them resident."


@dataclass(frozen=True)
class Shift:
    matching: str
    before: Coverage
    after: Coverage

    @cached_property
    def pairs(self) -> list[tuple[Outcome, Outcome]]:
        """The samples scored on both sides: adding or retiring a rule is in itself no drop."""
        earlier = {outcome.sample: outcome for outcome in self.before.outcomes}
        return [(earlier[new.sample], new) for new in self.after.outcomes if new.sample in earlier]

    @cached_property
    def lost(self) -> dict[int, set[str]]:
        """By sample, the rules that it misses now and did not before."""
        found = {new.sample: set(new.missing) - set(old.missing) for old, new in self.pairs}
        return {sample: keys for sample, keys in found.items() if keys}

    @property
    def drop(self) -> str:
        if not self.lost:
            return ""
        old, new = (fmean(pair[side].share for pair in self.pairs) for side in (0, 1))
        return f"from {old:.1%} to {new:.1%} {WORDING[self.matching]}" if new < old else ""


@dataclass(frozen=True)
class Comparison:
    samples: Sequence[Sample]
    taught: int
    """How many were left out because matching was given them."""
    shifts: Sequence[Shift]
    """With embeddings first, when there is a model."""

    def findings(self) -> Iterator[Finding]:
        if drops := [shift.drop for shift in self.shifts if shift.drop]:
            everyone = {sample.id for sample in self.samples}
            yield self._finding(WARNING, f"Coverage drops {', and '.join(drops)}.", everyone)
        risky = {sample.id for sample in self.samples if sample.high_risk}
        if harmed := {sample for shift in self.shifts for sample in shift.lost} & risky:
            numbers = ", ".join(map(str, sorted(harmed)[:RULES_NAMED]))
            message = f"High-risk cases no longer load all their rules: case {numbers}."
            yield self._finding(ERROR, message, harmed)

    def _finding(self, severity: str, message: str, samples: set[int]) -> Finding:
        lost = {
            (sample, key)
            for shift in self.shifts
            for sample in samples & shift.lost.keys()
            for key in shift.lost[sample]
        }
        return report(
            "unreachable",
            severity,
            message,
            advice=ADVICE,
            about=[severity, repr(sorted(lost))],
            rules=sorted({key for _, key in lost})[:RULES_NAMED],
        )

    def to_data(self) -> dict[str, Any]:
        return {
            "samples": len(self.samples),
            "scored": len(self.shifts[0].after.outcomes),
            "taught": self.taught,
            "coverage": [
                {"matching": s.matching, "before": s.before.share, "after": s.after.share}
                for s in self.shifts
            ],
            "misses": sorted(self._misses(), key=lambda m: (not m["new"], -len(m["matching"]))),
        }

    def _misses(self) -> list[dict[str, Any]]:
        misses: dict[int, dict[str, Any]] = {}
        for shift in self.shifts:
            for outcome in shift.after.misses:
                blank = {"rules": [], "matching": [], "cut": False, "new": False}
                miss = misses.setdefault(outcome.sample, {"case": outcome.sample, **blank})
                miss["rules"] = list(dict.fromkeys([*miss["rules"], *outcome.missing]))
                miss["matching"].append(shift.matching)
                miss["cut"] |= outcome.cut
                miss["new"] |= outcome.sample in shift.lost
        return list(misses.values())


def compare(
    before: Catalogue, after: Catalogue, samples: Sequence[Sample], embedder: Embedder | None
) -> Comparison:
    fair = held_out(samples, before, after)
    ways = [("semantic", embedder)] if embedder else []
    shifts = [
        Shift(matching, score(before, fair, model), score(after, fair, model))
        for matching, model in [*ways, ("keyword", None)]
    ]
    return Comparison(samples, len(samples) - len(fair), shifts)
