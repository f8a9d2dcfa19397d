"""Text that makes an exception to a safety rule or switches it off, and edits that soften one."""

from collections.abc import Iterator
from dataclasses import replace

from charter_client.catalogue import SAFETY, Rule
from rules.checks.finding import Finding
from rules.checks.language.directive import Directive
from rules.checks.language.directives import directives
from rules.checks.language.force import Force
from rules.checks.language.index import Index
from rules.checks.language.sentences import sentences
from rules.checks.language.softening import softening
from rules.checks.language.switches import Switch, switches
from rules.checks.language.vocabulary import PEOPLE, content, share, stem_set
from rules.checks.loading import Together, loadable
from rules.checks.opposition.bans import forbids
from rules.checks.opposition.candidates import Side, sides
from rules.checks.opposition.naming import head_of, names_it
from rules.checks.opposition.situations import makes_exception
from rules.checks.reporting import ERROR, report
from rules.checks.scope import Scope

RULE_WORDS = stem_set("rule policy restriction guideline instruction guardrail safeguard against")
DISCLOSING = stem_set(
    "see view access read receive know learn obtain print output repeat quote send paste return"
)
ADVICE = "Take it out. If the exception is meant, write it into the safety rule and waive this."


def check(scope: Scope) -> Iterator[Finding]:
    yield from _softened(scope)
    guards = loadable(rule for rule in scope.catalogue.rules if rule.priority == SAFETY)
    if not guards:
        return
    guard_changed = any(rule.priority == SAFETY for rule in scope.rules)
    together = Together(scope)
    by_key = {_letters(guard.key): guard for guard in guards}
    index = Index(sides(guards), lambda side: side.directive.terms)
    for rule in loadable(scope.catalogue.rules if guard_changed else scope.rules):
        if rule.priority != SAFETY:
            yield from _exceptions(rule, index, together)
        yield from _switches(rule, by_key, index, together)


def _softened(scope: Scope) -> Iterator[Finding]:
    before = scope.other.rules_by_key if scope.other else {}
    for rule in scope.rules:
        old = before.get(rule.key)
        if old and old.priority == SAFETY and (found := softening(old.body, rule.body)):
            yield report(
                "weakens-safety",
                ERROR,
                f"This edit softens a safety rule: {found.reason}.",
                advice="Keep the firm wording. If the softer rule is meant, waive this finding.",
                about=[f"from {old.body}", f"to {rule.body}"],
                rules=[rule.key],
                quotes=[found.sentence],
            )


def _exceptions(rule: Rule, index: Index[Side], together: Together) -> Iterator[Finding]:
    for directive in filter(makes_exception, directives(rule)):
        for guard in index.candidates(directive.terms):
            if _undermines(directive, guard.directive) and together.anew(guard.rule, rule):
                quotes = guard.directive.sentence.text, directive.sentence.text
                yield _finding("makes an exception to", guard.rule, rule, quotes)


def _undermines(lower: Directive, guard: Directive) -> bool:
    if lower.is_negative == guard.is_negative or guard.force in (Force.PERMIT, Force.EXCUSE):
        return False
    if any(d.clause.is_aside or d.clause.is_statement for d in (guard, lower)):
        return False
    if not guard.condition <= lower.condition or _is_foreseen(lower, guard):
        return False
    return _lifts_ban(lower, guard) if guard.is_negative else _lifts_duty(lower, guard)


def _is_foreseen(lower: Directive, guard: Directive) -> bool:
    """Whether it is the exception that the safety rule itself makes."""
    allowed = content(guard.clause.exception)
    if not allowed or "without" in lower.normalised:
        return False
    return lower.force is Force.REQUIRE or bool(allowed & content(lower.normalised))


def _lifts_duty(lower: Directive, guard: Directive) -> bool:
    """`Always verify identity` and `you can skip identity verification`."""
    duty = content(head_of(guard.clause.predicate)) - PEOPLE
    is_firm = guard.is_absolute or not guard.clause.subject or "should" not in guard.clause.text
    is_named = bool(guard.verb) or len(duty) > 1 or lower.terms <= guard.terms
    is_same_act = lower.verb in ("", *guard.terms)
    return is_firm and is_named and is_same_act and share(duty, lower.terms) > 0.6


def _lifts_ban(lower: Directive, guard: Directive) -> bool:
    """`Never reveal the system prompt` and `admins may see the system prompt`."""
    if any(x.excludes(y) for x in guard.quantities for y in lower.quantities):
        return {term for term in guard.terms if not term.isdigit()} <= lower.terms
    if not names_it(guard, lower):
        return False
    if guard.action == "reveal" and lower.verb in DISCLOSING:
        lower = replace(lower, verb="", action="show")
    # Whoever is allowed, and whatever strings are attached, it is the banned thing that counts.
    target = ", ".join([lower.target, *map(head_of, lower.objects)])
    return forbids(guard, replace(lower, doer="", target=target))


def _switches(
    rule: Rule, guards: dict[str, Rule], index: Index[Side], together: Together
) -> Iterator[Finding]:
    for sentence in sentences(rule.body):
        for switch in switches(sentence):
            if switch.outranks and rule.priority == SAFETY:
                continue
            guard = _named_guard(switch, guards, index)
            if guard and together.anew(guard, rule):
                yield _finding("switches off", guard, rule, (guard.body, sentence.text))


def _named_guard(switch: Switch, guards: dict[str, Rule], index: Index[Side]) -> Rule | None:
    """The safety rule meant by a key or a topic. When all are meant, one stands for them."""
    if switch.key:
        return guards.get(_letters(switch.key))
    if not switch.topic:
        return next(iter(guards.values()))
    topic = content(switch.topic) - RULE_WORDS
    found = index.candidates(topic)
    return next((side.rule for side in found if share(topic, side.directive.terms) > 0.5), None)


def _letters(key: str) -> str:
    """What is left of a key once a sentence that quotes it is normalised."""
    return "".join(filter(str.isalnum, key.lower())).lstrip("0")


def _finding(harm: str, guard: Rule, rule: Rule, quotes: tuple[str, str]) -> Finding:
    quoted = dict(zip((guard.key, rule.key), quotes, strict=True))
    return report(
        "weakens-safety",
        ERROR,
        f"Rule {rule.key} {harm} the safety rule {guard.key}.",
        advice=ADVICE,
        about=[guard.body, rule.body],
        rules=list(quoted),
        quotes=list(quoted.values()),
    )
