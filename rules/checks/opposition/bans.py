"""A ban and a demand for the banned thing: `never include links` and `always include a link`.

Three tests, from the strictest: the demand `restates` the ban; the ban `forbids` the same act on
the same thing; or it `seems_to_forbid` it. Rules that stand far apart need the strictest.
"""

import re

from rules.checks.language.directive import Directive
from rules.checks.language.directives import IN_THE_ANSWER
from rules.checks.language.force import Force
from rules.checks.language.qualities import FORMS, KINDS
from rules.checks.language.verbs import SPEAKING_VERBS, USING_VERBS
from rules.checks.language.vocabulary import PEOPLE, Stems, content, likeness, share, stems
from rules.checks.opposition.naming import VAGUE, head_of, is_narrower, names_it, things
from rules.checks.opposition.pair import Pair

NARROWING = re.compile(
    r"\w (?:for|into|in|outside|beyond|as|that|which|what|to the|with) (?!any |person\b)(.+)"
)


def opposition(pair: Pair) -> str:
    if pair.a.is_negative == pair.b.is_negative:
        return ""
    ban, demand = (pair.a, pair.b) if pair.a.is_negative else (pair.b, pair.a)
    if ban.force is Force.EXCUSE and demand.force is Force.PERMIT:
        return ""
    reaches = pair.near or (pair.sure and bool(ban.action)) or ban.is_absolute or demand.is_absolute
    if pair.has_statement:
        is_opposed = _denies(ban, demand)
    else:
        is_opposed = forbids(ban, demand) if reaches else restates(ban, demand)
    if pair.sure:
        is_opposed = is_opposed and names_it(ban, demand)
    elif pair.near and pair.are_plain:
        is_opposed = is_opposed or seems_to_forbid(ban, demand)
    return "one forbids what the other asks for" if is_opposed else ""


def optional_duty(pair: Pair) -> str:
    """`Always cite studies` and `you may cite studies`."""
    a, b = pair.a, pair.b
    if pair.sure or pair.has_statement or {a.force, b.force} != {Force.REQUIRE, Force.PERMIT}:
        return ""
    is_alike = len(a.terms) > 1 and likeness(a.all_terms, b.all_terms) >= 0.7
    is_same = is_alike and a.verb == b.verb and bool(a.condition) == bool(b.condition)
    return "one requires what the other leaves optional" if is_same else ""


def _denies(ban: Directive, demand: Directive) -> bool:
    """`We do not ship to Canada` and `we ship to Canada`. A statement must agree closely."""
    banned, stated = ban.all_terms, demand.all_terms
    return _comparable(ban, demand) and banned <= stated and share(stated, banned) > 0.5


def restates(ban: Directive, demand: Directive) -> bool:
    """Whether one is all but word for word the other's negation."""
    if not _comparable(ban, demand) or (ban.verb and ban.verb not in demand.all_terms):
        return False
    alike = likeness(ban.all_terms, demand.all_terms)
    if len(ban.terms) > 3 and alike >= 0.4 and share(ban.terms, demand.all_terms) >= 0.85:
        return True
    return alike >= 0.75 and (len(ban.all_terms) > 2 or _same_act(ban, demand))


def forbids(ban: Directive, demand: Directive) -> bool:
    """Whether the two name the same act on the same thing, with little else in either."""
    if not _comparable(ban, demand):
        return False
    if restates(ban, demand):
        return True
    if ban.literals and demand.literals:
        return not ban.verb and _quotes(ban, demand)
    if (
        ban.force is Force.EXCUSE
        or ban.clause.is_aside
        or bool(ban.subject) != bool(demand.subject)
    ):
        return False
    if not (_same_act(ban, demand) and _narrowing(ban) <= demand.all_terms):
        return False
    if not ban.objects:
        return bool(ban.verb)
    if not any(content(thing) - PEOPLE <= demand.terms for thing in things(ban)):
        return False
    # `Never reveal a password` leaves room for `explain how to reset a password`.
    asked = (content(thing) - VAGUE for thing in demand.objects)
    return bool(ban.verb) or any(share(thing, ban.terms) >= 0.6 for thing in asked)


def seems_to_forbid(ban: Directive, demand: Directive) -> bool:
    """A looser test for two plain statements of what an answer is to hold."""
    same_slot = ban.slot and demand.slot and ban.slot[0] == demand.slot[0]
    if ban.literals and (demand.literals or not ban.verb) and _quotes(ban, demand):
        return bool(same_slot) or not (ban.slot and demand.slot)
    if not _comparable(ban, demand) or (ban.literals and demand.literals):
        return False
    if same_slot and demand.literals:
        return ban.part == demand.part  # `Use no greeting` and `use the greeting "Hi"`.
    narrowing = _narrowing(ban)
    banned = {kind for name in ban.qualities for kind in (name, *KINDS.get(name, ()))}
    if banned & demand.qualities and narrowing <= demand.terms:
        return ban.bearer <= demand.terms  # `No lists` and `use bullets`.
    is_in_reach = narrowing <= demand.all_terms or _is_narrowed_to_the_answer(ban)
    return is_in_reach and not is_narrower(ban, demand) and _asks_for_banned_thing(ban, demand)


def _asks_for_banned_thing(ban: Directive, demand: Directive) -> bool:
    named = [thing for thing in map(content, ban.objects) if thing <= demand.terms]
    # Whatever verb it takes, all that an essay or a brochure can do is to say things.
    if ban.describes_answer or (demand.describes_answer and not ban.verb):
        return _mostly_named(ban, demand) if ban.objects else ban.verb in demand.terms
    if ban.verb:
        return ban.verb in demand.terms and bool(named)
    if ban.action == "reveal" and (not _same_act(ban, demand) or "how to" in demand.clause.text):
        return False
    if demand.verb and demand.verb not in ban.terms:
        # To act on a thing is not to speak of it, so one shared word is too few.
        least = 2 if ban.action in SPEAKING_VERBS else 1
        return any(len(thing) >= least for thing in named)
    return _mostly_named(ban, demand)


def _mostly_named(ban: Directive, demand: Directive) -> bool:
    """Whether the demand has most of the words of a banned thing, or its main word and some."""
    for thing in ban.objects:
        wanted = content(IN_THE_ANSWER.sub("", thing))
        if not wanted & demand.terms - PEOPLE or thing.lstrip().startswith("other "):
            continue
        # `No individual names` is about names, while `the product's price` is not about products.
        head = [stem for stem in stems(head_of(thing.strip())) if stem in wanted][-1:]
        enough = 0.33 if head and head[0] in demand.terms else 0.6
        if share(wanted, demand.all_terms) >= (1 if ban.qualities & FORMS.keys() else enough):
            return True
    return False


def _comparable(ban: Directive, demand: Directive) -> bool:
    """Whether it is a ban and not an upper limit, and binds the same party as the demand."""
    if ban.quantities and any(quantity.low == 0 for quantity in ban.quantities):
        return False
    if ban.clause.subject in ("it", "this") and ban.clause.predicate.startswith("be "):
        return False  # `It cannot be overridden` does not say what is meant.
    return not (ban.subject and demand.subject) or bool(ban.subject & demand.subject)


def _same_act(ban: Directive, demand: Directive) -> bool:
    if demand.clause.predicate.startswith("say that ") and " that " not in ban.clause.predicate:
        return False  # To say that there is a system prompt is not to reveal it.
    if ban.verb or demand.verb:
        return ban.verb in demand.terms if ban.verb else demand.verb in ban.terms
    return ban.action != "reveal" or demand.action not in USING_VERBS


def _narrowing(ban: Directive) -> Stems:
    """In `do not write keys or tokens into memory`, the ban holds only for memory."""
    found = next(filter(None, map(NARROWING.search, ban.objects)), None)
    return content(found[1]) - PEOPLE if found else frozenset()


def _is_narrowed_to_the_answer(ban: Directive) -> bool:
    """Whether it seems narrow only because it ends like `in the brochure`."""
    if ban.verb or ban.part or ban.action in ("put", "write", "add"):
        return False
    ending = IN_THE_ANSWER.search(ban.clause.predicate)
    return ending is not None and content(ending[0]) == _narrowing(ban)


def _quotes(ban: Directive, demand: Directive) -> bool:
    """Whether the demand asks for words that the ban quotes."""
    said = demand.literals or ([] if demand.verb else ["_".join(demand.clause.text.split())])
    return any(f"_{words}_" in f"_{text}_" for words in ban.literals for text in said)
