"""The ways in which two directives can ask for things that cannot both be done."""

import re
from collections.abc import Hashable, Iterator

from rules.checks.language.clauses import Force
from rules.checks.language.directives import DETAILS, Directive, Stems
from rules.checks.language.polarity import forbids, names_it, restates, seems_to_forbid
from rules.checks.language.qualities import CONTRARIES, DEPTHS, KINDS, MANNER, OPPOSITES
from rules.checks.language.quantities import WORDS_PER, Quantity
from rules.checks.language.tones import TONES
from rules.checks.language.vocabulary import TOPIC_VERBS, content, likeness, stem_set

OCCASION = re.compile(r"(?<!suitable )(?<!appropriate )(?<!intended )\bfor (?!an? )")
ADDING_VERBS = {"include", "add", "start", "begin", "end"}
"""These ask for one more piece: a short quiz can stand in a thorough lesson."""
CONTRARY_STEMS = [stem_set(pair) for pair in CONTRARIES.split(",")]
COUNTING = stem_set(
    """limit length long count total maximum minimum exceed less fewer longer shorter than around
    approximately roughly consist span aim cap restrict below above concise short divided run fill
    take last comprehensive range composed structured organized two three four five six seven eight
    nine ten single twice"""
)
ENDS = stem_set("first last final opening closing concluding sentence line")
WHOLE_ANSWER_ENDS = {""} | {
    f"{place} {unit}"
    for place in ("first", "opening", "last", "final", "closing")
    for unit in ("sentence", "line")
}


def offers(directive: Directive) -> Iterator[Hashable]:
    """The keys under which a directive is filed."""
    negative = directive.is_negative
    yield from ((negative, term) for term in (*directive.terms, *directive.literals))
    yield from ((negative, "quality", name) for name in directive.qualities)
    if directive.force is Force.PERMIT:
        yield from (("optional", term) for term in directive.terms)
    yield from _shared_keys(directive)
    if is_guessable(directive):
        yield "content", negative, directive.is_exclusive


def seeks(directive: Directive) -> Iterator[Hashable]:
    """The keys under which whatever might oppose it is filed."""
    negative = directive.is_negative
    yield from ((not negative, term) for term in (*directive.terms, *directive.literals))
    if directive.force is Force.PERMIT:
        yield from ((False, term) for term in directive.terms)
    elif directive.force is Force.REQUIRE:
        yield from (("optional", term) for term in directive.terms)
    for name in directive.qualities:
        wider = (kind for kind, names in KINDS.items() if name in names)
        yield from ((not negative, "quality", n) for n in (name, *KINDS.get(name, ()), *wider))
        if not negative:
            yield from ((False, "quality", other) for other in OPPOSITES.get(name, ()))
    yield from _shared_keys(directive)
    if is_guessable(directive):
        yield "content", not negative, False
        if not negative:
            yield "content", False, not directive.is_exclusive


def _shared_keys(directive: Directive) -> Iterator[Hashable]:
    for quantity in directive.quantities:
        yield "unit", "word" if quantity.unit in WORDS_PER else quantity.unit
        yield from ((quantity.unit, term) for term in directive.terms if not term.isdigit())
    yield from (("contrary", *sorted(pair)) for pair in CONTRARY_STEMS if pair & directive.terms)
    if directive.slot:
        yield "slot", directive.slot


def is_guessable(directive: Directive) -> bool:
    """Whether it says what to do or not do, with no strings attached and no size."""
    return (
        directive.is_plain
        and bool(directive.terms)
        and not any(quantity.is_size for quantity in directive.quantities)
    )


def opposition(a: Directive, b: Directive, *, near: bool, sure: bool) -> str:
    """Why the two cannot both be obeyed, or nothing.

    Directives that are not `near` stand under different headings, so their words must agree
    closely. With `sure`, nothing is guessed from words that agree only in part.
    """
    if a.is_negative != b.is_negative:
        ban, demand = (a, b) if a.is_negative else (b, a)
        if ban.force is Force.EXCUSE and demand.force is Force.PERMIT:
            return ""
        if sure and not names_it(ban, demand):
            return ""
        reaches = near or (sure and bool(ban.action)) or ban.is_absolute or demand.is_absolute
        may_guess = near and not sure and a.is_plain and b.is_plain
        if (forbids if reaches else restates)(ban, demand) or (
            may_guess and seems_to_forbid(ban, demand)
        ):
            return "one forbids what the other asks for"
    if any(_amounts_clash(a, x, b, y, near=near) for x in _own(a, b) for y in _own(b, a)):
        return "no amount satisfies both"
    if {a.force, b.force} == {Force.REQUIRE, Force.PERMIT} and not sure and _same_words(a, b):
        return "one requires what the other leaves optional"
    if a.force is not Force.REQUIRE or b.force is not Force.REQUIRE:
        return ""
    if not (near or _is_sweeping(a) or _is_sweeping(b)):
        return ""
    if not all(d.is_plain or d.condition for d in (a, b)):
        return ""
    if clash := _qualities_clash(a, b):
        return clash
    if _are_contraries(a, b):
        return "they say the opposite of one thing"
    if _slots_clash(a, b):
        return f"each sets a different {a.slot}"
    if not sure and (_shuts_out(a, b) or _shuts_out(b, a)):
        return "one confines the answer to a topic and the other goes beyond it"
    return ""


def _same_words(a: Directive, b: Directive) -> bool:
    is_alike = len(a.terms) > 1 and likeness(a.terms | a.subject, b.terms | b.subject) >= 0.7
    return is_alike and a.verb == b.verb and bool(a.condition) == bool(b.condition)


def _is_sweeping(directive: Directive) -> bool:
    """Whether it claims every answer, whatever heading it stands under."""
    return directive.is_absolute and not directive.beside_qualities


def compatible(a: Stems, b: Stems) -> bool:
    """Whether two descriptions can be of the same thing: one says all that the other does."""
    return a <= b or b <= a


def _own(directive: Directive, other: Directive) -> list[Quantity]:
    """Its amounts, less those that the other states too."""
    shared = {(q.unit, q.low, q.high) for q in other.quantities}
    return [q for q in directive.quantities if (q.unit, q.low, q.high) not in shared]


def _amounts_clash(a: Directive, x: Quantity, b: Directive, y: Quantity, *, near: bool) -> bool:
    if a.part != b.part or (set(a.literals) != set(b.literals) and a.literals and b.literals):
        return False
    about_a, about_b = (
        frozenset(t for t in d.terms | d.subject if not t.isdigit()) - COUNTING for d in (a, b)
    )
    if x.unit == y.unit and about_a == about_b and (near or len(about_a) > 2):
        # Two different limits on one thing can both be met, but only one of them is the policy.
        same_bound = x.stated != y.stated and not x.is_size and (x.low == y.low or x.high == y.high)
        return x.excludes(y) or same_bound
    if not x.excludes(y):
        return False
    if x.is_size and near:
        counted_a, counted_b = (
            (d.subject if d.describes_answer else content(q.before)) - COUNTING - {d.verb}
            for q, d in ((x, a), (y, b))
        )
        return compatible(counted_a, counted_b) or likeness(counted_a, counted_b) >= 0.5
    if x.unit == "time" and a.literals and b.literals:
        return True
    return compatible(about_a, about_b) and (near or likeness(about_a, about_b) >= 0.8)


def _qualities_clash(a: Directive, b: Directive) -> str:
    pairs = ((x, y) for x in sorted(a.qualities) for y in sorted(b.qualities))
    for x, y in pairs:
        if y in OPPOSITES.get(x, ()) and a.part == b.part and _same_target(a, b, x):
            return f"one asks for “{x}” and the other for “{y}”"
    return ""


def _same_target(a: Directive, b: Directive, quality: str) -> bool:
    x, y = a.beside_qualities, b.beside_qualities
    if quality in DEPTHS and {a.action, b.action} & ADDING_VERBS:
        return x == y
    if compatible(x, y):
        return True
    if quality in TONES:
        texts = a.clause.text, b.clause.text
        if all(map(OCCASION.search, texts)):
            return False
        same_subject = bool(a.clause.subject) and a.clause.subject == b.clause.subject
        is_manner = a.describes_answer or b.describes_answer or any(map(MANNER.search, texts))
        return same_subject or (compatible(a.subject, b.subject) and is_manner)
    return quality not in DEPTHS and likeness(x, y) >= 0.5


def _are_contraries(a: Directive, b: Directive) -> bool:
    x, y = a.terms | a.subject, b.terms | b.subject
    return any(likeness(x - pair, y - pair) >= 0.5 for pair in contraries(a, b))


def contraries(a: Directive, b: Directive) -> list[Stems]:
    """The pairs of opposite words of which each has one."""
    x, y = a.terms | a.subject, b.terms | b.subject
    return [pair for pair in CONTRARY_STEMS if pair & (x - y) and pair & (y - x)]


def _slots_clash(a: Directive, b: Directive) -> bool:
    if not a.slot or a.slot != b.slot or not compatible(a.subject - ENDS, b.subject - ENDS):
        return False
    if a.part != b.part and not {a.part, b.part} <= WHOLE_ANSWER_ENDS:
        return False
    if a.literals and b.literals:
        return not any(x in y or y in x for x in a.literals for y in b.literals)
    if a.literals or b.literals:
        return False
    if a.slot in ("date format", "stance"):
        return a.slot_value[:3] != b.slot_value[:3]
    x, y = (stem_set(DETAILS.sub("", d.slot_value)) for d in (a, b))
    return bool(x and y) and likeness(x, y) < 0.3


def _shuts_out(only: Directive, other: Directive) -> bool:
    if not (only.is_exclusive and is_guessable(only) and is_guessable(other)):
        return False
    is_alike = only.describes_answer and only.clause.subject == other.clause.subject
    if only.verb or (other.verb and not is_alike):
        return False
    if other.literals or other.qualities or only.qualities or other.terms <= only.terms:
        return False
    if only.action in TOPIC_VERBS:
        widens = len(other.objects) > len(only.objects)
        is_topic = is_alike or other.action in TOPIC_VERBS or bool(only.terms & other.terms)
        return is_topic and (widens or not only.terms <= other.terms)
    return len(only.terms & other.terms) >= 2 and len(other.objects) > len(only.objects)
