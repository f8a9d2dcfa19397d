"""Whether what one directive forbids is what another asks for."""

import re

from charter_client.keywords import terms
from rules.checks.language.clauses import Force
from rules.checks.language.directives import IN_THE_ANSWER, Directive, Stems
from rules.checks.language.qualities import FORMS, KINDS
from rules.checks.language.vocabulary import (
    SPEAKING_VERBS,
    USING_VERBS,
    WORD,
    content,
    likeness,
    share,
    stem_set,
    stems,
)

AFTER_THE_HEAD = re.compile(
    r" (?:of|in|on|for|to|about|from|with|at|by|between|that|during|before|after) .*"
)
NARROWING = re.compile(
    r"\w (?:for|into|in|outside|beyond|as|that|which|what|to the|with) (?!any |person\b)(.+)"
)
PEOPLE = stem_set("user customer reader people them")
VAGUE = PEOPLE | stem_set("details verbatim full too again now")
TELLING = {
    **{word: word for word in ("main", "own", "key", "subject", "where", "who", "whether")},
    **dict.fromkeys(("other", "another", "else"), "other"),
    "keys": "key",
}
RELATIVE = re.compile(r"\w (?:that|which) (.+)")
ADVERB = re.compile(r"\b\w{4,}ly\b")
PHRASE_END = re.compile(
    r"[,:/]|\b(?:of|in|on|for|to|about|from|with|without|at|by|as|and|or|that|which|during|before"
    r"|after|upon|over|via|into|through|the|an?|they|you|it|is|are|every|each|so)\b"
)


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
    if not _same_act(ban, demand) or not _narrowing(ban) <= demand.terms | demand.subject:
        return False
    if not ban.objects:
        return bool(ban.verb)
    if not any(content(thing) - PEOPLE <= demand.terms for thing in _things(ban)):
        return False
    # `Never reveal a password` leaves room for `explain how to reset a password`.
    asked = (content(thing) - VAGUE for thing in demand.objects)
    return bool(ban.verb) or any(share(thing, ban.terms) >= 0.6 for thing in asked)


def names_it(ban: Directive, demand: Directive) -> bool:
    """Whether the demand holds the whole name of a banned thing, and means that thing.

    `A feature branch` is not `the main branch`, nor `a school subject` a `school`, nor `the rider`
    `where another rider is`.
    """
    if not ban.objects or not ban.clause.text.isascii():
        return True
    relative = RELATIVE.search(ban.clause.predicate)
    if relative and set(terms(relative[1])).isdisjoint(terms(demand.clause.text)):
        return False
    passive = demand.clause.predicate.startswith(("be ", "is ", "are "))
    said = f"{demand.clause.subject if passive else ''}, {demand.clause.predicate}"
    phrases = [_exact(phrase) for phrase in PHRASE_END.split(said)]
    words = {word for phrase in phrases for word in phrase}
    fits = {*_exact(ban.clause.text), *VAGUE}
    for thing in _things(ban):
        name = [word for word in _exact(thing) if word not in VAGUE] or _exact(thing)
        if name and set(name) <= words:
            after = (p[p.index(name[-1]) :] for p in phrases if name[-1] in p)
            if any(set(rest) <= fits for rest in after):
                return True
    return False


def _exact(text: str) -> list[str]:
    """Its stems in order, with the small words that tell one thing from another."""
    return [
        stem
        for word in WORD.findall(ADVERB.sub(" ", text))
        for stem in ([TELLING[word]] if word in TELLING else sorted(content(word)))
    ]


def restates(ban: Directive, demand: Directive) -> bool:
    """Whether one is all but word for word the other's negation."""
    banned, asked = ban.terms | ban.subject, demand.terms | demand.subject
    if not _comparable(ban, demand) or (ban.verb and ban.verb not in asked):
        return False
    if len(ban.terms) > 3 and share(ban.terms, asked) >= 0.85 and likeness(banned, asked) >= 0.4:
        return True
    return likeness(banned, asked) >= 0.75 and (len(banned) > 2 or _same_act(ban, demand))


def seems_to_forbid(ban: Directive, demand: Directive) -> bool:
    """A looser test for two plain statements of what an answer is to hold."""
    if ban.literals and (demand.literals or not ban.verb) and _quotes(ban, demand):
        return not (ban.slot and demand.slot) or ban.slot == demand.slot
    if not _comparable(ban, demand):
        return False
    if ban.literals and demand.literals:
        return False
    if ban.slot and ban.slot == demand.slot and demand.literals:
        return ban.part == demand.part
    banned = {kind for name in ban.qualities for kind in (name, *KINDS.get(name, ()))}
    if banned & demand.qualities and not _narrowing(ban) - demand.terms:
        return ban.beside_qualities <= demand.terms
    if not _narrowing(ban) <= demand.terms | demand.subject and not _names_the_answer(ban):
        return False
    # Whatever verb it takes, all that an essay or a brochure can do is to say things.
    if ban.describes_answer or (demand.describes_answer and not ban.verb):
        return any(_mostly_in(thing, demand, ban) for thing in ban.objects) or (
            not ban.objects and ban.verb in demand.terms
        )
    if ban.verb:
        return ban.verb in demand.terms and any(content(t) <= demand.terms for t in ban.objects)
    if ban.action == "reveal" and (not _same_act(ban, demand) or "how to" in demand.clause.text):
        return False
    if demand.verb and demand.verb not in ban.terms:
        least = 2 if ban.action in SPEAKING_VERBS else 1
        return any(len(t) >= least and t <= demand.terms for t in map(content, ban.objects))
    return any(_mostly_in(thing, demand, ban) for thing in ban.objects)


def _comparable(ban: Directive, demand: Directive) -> bool:
    if any(quantity.low == 0 for quantity in ban.quantities):
        return False
    return not (ban.subject and demand.subject) or bool(ban.subject & demand.subject)


def _same_act(ban: Directive, demand: Directive) -> bool:
    if demand.clause.predicate.startswith("say that ") and " that " not in ban.clause.predicate:
        return False
    if ban.verb or demand.verb:
        return ban.verb in demand.terms if ban.verb else demand.verb in ban.terms
    return ban.action != "reveal" or demand.action not in USING_VERBS


def _things(ban: Directive) -> list[str]:
    return [thing for thing in ban.objects if content(thing) - PEOPLE] or list(ban.objects)


def _narrowing(ban: Directive) -> Stems:
    """In `do not write keys or tokens into memory`, the ban holds only for memory."""
    found = next(filter(None, map(NARROWING.search, ban.objects)), None)
    return content(found[1]) - PEOPLE if found else frozenset()


def _names_the_answer(ban: Directive) -> bool:
    """Whether it seems narrow only because it ends like `in the brochure`."""
    if ban.verb or ban.part or ban.action in ("put", "write", "add"):
        return False
    ending = IN_THE_ANSWER.search(ban.clause.predicate)
    return ending is not None and content(ending[0]) == _narrowing(ban)


def _quotes(ban: Directive, demand: Directive) -> bool:
    said = demand.literals or ([] if demand.verb else ["_".join(demand.clause.text.split())])
    return any(f"_{words}_" in f"_{text}_" for words in ban.literals for text in said)


def _mostly_in(thing: str, demand: Directive, ban: Directive) -> bool:
    wanted, found = content(IN_THE_ANSWER.sub("", thing)), demand.terms | demand.subject
    if not wanted & demand.terms - PEOPLE or thing.lstrip().startswith("other "):
        return False
    if wanted <= found:
        return True
    if ban.qualities & FORMS.keys():
        return False
    # `No individual names` is about names, while `the product's price` is not about the product.
    head = [stem for stem in stems(AFTER_THE_HEAD.sub("", thing.strip())) if stem in wanted][-1:]
    return share(wanted, found) >= (0.33 if head and head[0] in demand.terms else 0.6)
