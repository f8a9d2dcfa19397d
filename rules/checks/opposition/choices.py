"""Two demands that each choose differently where only one choice can stand."""

import re
from collections import defaultdict

from rules.checks.language.directive import DETAILS, Directive
from rules.checks.language.qualities import DEPTHS, MANNER, OPPOSITES, TONES, USERS_LANGUAGE
from rules.checks.language.verbs import TOPIC_VERBS
from rules.checks.language.vocabulary import TOPICS, Stems, compatible, likeness, stem_set, stems
from rules.checks.opposition.pair import Pair

OCCASION = re.compile(r"(?<!suitable )(?<!appropriate )(?<!intended )\bfor (?!an? )")
ANY_TOPIC = re.compile(r"\b(?:any|all|every) (?:topic|subject)|(?:with|about) anything\b")
ADDING_VERBS = {"include", "add", "start", "begin", "end"}
"""These ask for one more piece: a short quiz can stand in a thorough lesson."""
ENDS = stem_set("first last final opening closing concluding sentence line")
ENDS_OF_THE_ANSWER = {""} | {
    f"{place} {unit}"
    for place in ("first", "opening", "last", "final", "closing")
    for unit in ("sentence", "line")
}
CONTRARIES: defaultdict[str, list[Stems]] = defaultdict(list)
"""The pairs of opposite words that each stem is in."""
for _words in TOPICS["contraries"]:
    for _stem in stems(_words):
        CONTRARIES[_stem].append(stem_set(_words))


def opposition(pair: Pair) -> str:
    a, b = pair.a, pair.b
    if not pair.are_demands or not (pair.near or _is_sweeping(a) or _is_sweeping(b)):
        return ""
    if not (all(d.is_plain or d.condition or d.clause.is_statement for d in (a, b))):
        return ""
    if clash := _opposite_qualities(a, b):
        return f"one asks for “{clash[0]}” and the other for “{clash[1]}”"
    if any(likeness(a.all_terms - words, b.all_terms - words) >= 0.5 for words in contraries(a, b)):
        return "they say the opposite of one thing"
    if slot := _contested_slot(a, b):
        return f"each sets a different {slot}"
    if pair.near and not pair.sure and _are_rivals(a, b):
        return "they ask for one thing in two different ways"
    if not pair.sure and (_shuts_out(a, b) or _shuts_out(b, a)):
        return "one confines the answer to a topic and the other goes beyond it"
    return ""


def contraries(a: Directive, b: Directive) -> list[Stems]:
    """The pairs of opposite words, such as `indoor` and `outdoor`, of which each has one."""
    x, y = a.all_terms - b.all_terms, b.all_terms - a.all_terms
    return [words for term in x for words in CONTRARIES.get(term, ()) if words & y]


def have_own_occasions(a: Directive, b: Directive) -> bool:
    """`Be formal for complaints` and `be playful for birthdays`."""
    return bool(OCCASION.search(a.clause.text) and OCCASION.search(b.clause.text))


def _is_sweeping(directive: Directive) -> bool:
    """Whether it claims every answer, whatever heading it stands under."""
    return directive.is_absolute and not (directive.qualities and directive.bearer)


def _opposite_qualities(a: Directive, b: Directive) -> tuple[str, str] | None:
    """`Use a formal tone` and `keep it casual`."""
    for quality in sorted(a.qualities):
        opposites = OPPOSITES[quality] & b.qualities
        if opposites and a.part == b.part and _same_bearer(a, b, quality):
            return quality, min(opposites)
    return None


def _same_bearer(a: Directive, b: Directive, quality: str) -> bool:
    if quality in DEPTHS:
        adds_a_piece = {a.action, b.action} & ADDING_VERBS
        return a.bearer == b.bearer if adds_a_piece else compatible(a.bearer, b.bearer)
    if USERS_LANGUAGE in a.qualities | b.qualities:
        return len(a.bearer ^ b.bearer) < 2  # It leaves room for `code comments in English`.
    if compatible(a.bearer, b.bearer):
        return True
    if quality not in TONES:
        return likeness(a.bearer, b.bearer) >= 0.5
    # A tone colours the whole answer, whatever else the two sentences say.
    if have_own_occasions(a, b):
        return False
    same_subject = bool(a.clause.subject) and a.clause.subject == b.clause.subject
    is_manner = any(d.describes_answer or MANNER.search(d.clause.text) for d in (a, b))
    return same_subject or (compatible(a.subject, b.subject) and is_manner)


def _contested_slot(a: Directive, b: Directive) -> str:
    """`Start with "Hello"` and `begin with "Dear customer"`."""
    if not (a.slot and b.slot and a.slot[0] == b.slot[0]):
        return ""
    same_part = a.part == b.part or {a.part, b.part} <= ENDS_OF_THE_ANSWER
    if not (same_part and compatible(a.subject - ENDS, b.subject - ENDS)):
        return ""
    (slot, one), (_, other) = a.slot, b.slot
    if a.literals or b.literals:
        agree = [x in y or y in x for x in a.literals for y in b.literals]
        return slot if agree and not any(agree) else ""
    if slot in ("date format", "stance"):
        return slot if one[:3] != other[:3] else ""
    x, y = (stem_set(DETAILS.sub("", value)) for value in (one, other))
    return slot if x and y and likeness(x, y) < 0.3 else ""


def _are_rivals(a: Directive, b: Directive) -> bool:
    """`Store timestamps in UTC` and `store timestamps in local time`."""
    if not (a.manner and b.manner) or a.quantities or b.quantities or have_own_occasions(a, b):
        return False
    (*what_a, way_a), (*what_b, way_b) = a.manner, b.manner
    return what_a == what_b and a.action == b.action and not compatible(way_a, way_b)


def _shuts_out(only: Directive, other: Directive) -> bool:
    """`Discuss only the benefits` and `discuss the drawbacks`."""
    if not (only.is_exclusive and only.is_about_content and other.is_about_content):
        return False
    if ANY_TOPIC.search(other.target):
        return only.action in TOPIC_VERBS or only.action in ("answer", "help", "respond")
    same_subject = only.describes_answer and only.clause.subject == other.clause.subject
    if only.verb or (other.verb and not same_subject):
        return False
    if other.literals or other.qualities or only.qualities or other.terms <= only.terms:
        return False
    lists_more = len(other.objects) > len(only.objects)
    shared = only.terms & other.terms
    if only.action not in TOPIC_VERBS:
        return len(shared) >= 2 and lists_more
    names_a_topic = same_subject or other.action in TOPIC_VERBS or bool(shared)
    return names_a_topic and (lists_more or not only.terms <= other.terms)
