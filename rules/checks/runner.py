"""Runs every check on a prompt, or on what a change does to it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from charter_client.catalogue import Catalogue
from rules.checks import (
    budget,
    cache_buster,
    conflict,
    duplicate,
    personal_data,
    secret,
    structure,
    unreachable,
    volatile_fact,
    weakens_safety,
)
from rules.checks.finding import Finding
from rules.checks.scope import Scope

if TYPE_CHECKING:
    from charter_client.embeddings import Embedder

CHECKS: tuple[Callable[[Scope], Iterable[Finding]], ...] = (
    budget.check,
    secret.check,
    personal_data.check,
    conflict.check,
    weakens_safety.check,
    duplicate.check,
    volatile_fact.check,
    cache_buster.check,
    unreachable.check,
    structure.check,
)


def run_checks(
    catalogue: Catalogue,
    *,
    previous: Catalogue | None = None,
    embedder: "Embedder | None" = None,
) -> list[Finding]:
    """Every finding, errors first; or, given `previous`, only those that the change brings."""
    findings = _run(Scope(catalogue, previous, embedder))
    if previous is not None:
        known = {(f.id, f.severity, f.rules) for f in _run(Scope(previous, catalogue, embedder))}
        findings = [f for f in findings if (f.id, f.severity, f.rules) not in known]
    return sorted(_one_per_id(findings), key=lambda f: (f.severity, f.check, f.rules, f.id))


def _run(scope: Scope) -> list[Finding]:
    return [finding for check in CHECKS for finding in check(scope)]


def _one_per_id(findings: Iterable[Finding]) -> Iterable[Finding]:
    """The same fault in copies of one text is one finding that names every copy."""
    groups = defaultdict(list)
    for finding in sorted(findings, key=lambda f: (f.severity, f.rules)):
        groups[finding.id].append(finding)
    for first, *others in groups.values():
        if not others:
            yield first
            continue
        quotes = {k: q for f in (first, *others) for k, q in zip(f.rules, f.quotes, strict=True)}
        yield replace(first, rules=tuple(quotes), quotes=tuple(quotes.values()))
