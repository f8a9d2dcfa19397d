"""Whether a clause requires, permits or forbids, whom it binds, and to what."""

import re
from enum import Enum, auto
from typing import NamedTuple

from rules.checks.language.normalising import after
from rules.checks.language.verbs import VERB_AND_OBJECT, VERBS, is_imperative
from rules.checks.language.vocabulary import ANSWER
from rules.checks.language.words import any_of, load


class Force(Enum):
    REQUIRE = auto()
    PERMIT = auto()
    FORBID = auto()
    EXCUSE = auto()
    """`There is no need to`: the opposite of a requirement, as a permission is of a ban."""


class Order(NamedTuple):
    force: Force
    subject: str
    predicate: str
    """What is to be done or not done, from its verb on, without the words that gave the force."""
    is_statement: bool = False
    """`We do not ship to Canada` orders nothing, but another rule can still contradict it."""


WORDS = {
    f"{table}.{name}": any_of(text)
    for table, lists in load("force").items()
    for name, text in lists.items()
}
MODAL = re.compile(
    rf"\b(?:(?P<excuse>{WORDS['modal.excuse']})"
    rf"|(?P<permit>{WORDS['modal.permit']})(?! not| never)|{WORDS['modal.require']})\b ?"
)
NEGATION = re.compile(rf"{WORDS['opening.negation']}\b ?")
PREAMBLE = re.compile(rf"(?:{WORDS['opening.preamble']}\b,? )*")
COMPARISON = re.compile(r"(?:more|less|fewer|longer|shorter) than|(?:only|just|need|have to)\b")
"""After a negation, these make it a limit or an excuse and not a ban."""
UNSPACED = re.compile(
    rf"(?P<forbid>{WORDS['unspaced.forbid']})|(?P<permit>{WORDS['unspaced.permit']})"
    rf"|{WORDS['unspaced.require']}"
)
IS_BANNED = re.compile(rf" ?\b(?:are to be|is|are|be) (?:an? |\w+ly )?{WORDS['verdict.forbid']}\b")
IS_ALLOWED = re.compile(
    rf"(?P<thing>.+?) (?:is|are) (?:(?P<permit>{WORDS['verdict.permit']})"
    rf"|(?P<excuse>{WORDS['verdict.excuse']})|{WORDS['verdict.require']})\b(?P<rest>.*)"
)
IS_LIMITED = re.compile(r"(.*\b(?:maximum|minimum|limit)\b.*?) (?:is|are) (.*\d.*)")
ANSWER_AS_SUBJECT = re.compile(
    r"(?:the|your|each|every) (?:entire|whole|overall|total|first|last|final|cover|blog)? ?"
    rf"(?:{ANSWER}|tone|style|length|word count|sentence|paragraph|title) (?=[a-z]+s |are )"
    r"|the \w+ (?=needs )"
)
LEFT_OUT = re.compile(
    r"(?:keep|leave) (.+) un(?:disclos|mention|nam|stat|specifi|address)ed\b.*"  # keep it unnamed
    r"|(?:be|be left|remain|stay|go) un(?!der|bias|interest|ifi|hurri|adorn|limit)(\w+ed)\b.*"
    r"|(?:leave|keep) (.+) (?:out|aside)\b.*"  # leave prices out
    r"|keep (.+) (?:secret|confidential|private|hidden|to yourself)\b.*"
    r"|.*?\b(\w+)-free\b(?!,).*"  # be jargon-free
    r'|replace [a-z ]*("\w+") (?:with|by) .*'
)
"""Orders that are really bans. The one group that matches is the thing banned."""
ENSURE = re.compile(r"(?:please )?(?:ensur|make sure|be sure)")
FINITE_VERB = re.compile(r" (?:(?P<be>is|are)|does|do)(?P<negation> not| never)? ")
NOT = re.compile(r"\b(?:(?:not|never|no) |non-)")
SHORTEST_STATEMENT, LONGEST_STATEMENT = 3, 12
"""In words."""
DESCRIPTION = re.compile(r" (?:is|are) \w+ and $")
"""`Tags are mutable and can be moved` permits nothing."""
RELATIVE_CLAUSE = re.compile(
    r"\b(?:that|which|who|what|how|as|they|whether|why|and you)\b(?: \S+){0,2} $"
)


def read_order(text: str, *, continues: bool) -> Order | None:
    """None if the clause only describes. It `continues` if an order precedes it in its sentence."""
    rest = after(PREAMBLE, text)
    if order := _unspaced(text) or _thing_is_banned(rest):
        return order
    is_denied, rest = _denial(rest)
    if ENSURE.match(text) and not MODAL.search(rest):
        rest = FINITE_VERB.sub(_as_modal, rest, count=1)
    if order := _with_modal(rest) or _answer_does(rest) or _thing_is_allowed(rest) or _limit(rest):
        is_denied_again, predicate = _denial(order.predicate)
        order, is_denied = order._replace(predicate=predicate), is_denied != is_denied_again
    elif _is_bare_order(text, rest, is_denied=is_denied, continues=continues):
        order = Order(Force.REQUIRE, "", rest)
    else:
        return None
    if not is_denied and (left_out := LEFT_OUT.fullmatch(order.predicate)):
        is_denied = True
        order = order._replace(predicate=f"include {left_out[left_out.lastindex or 0]}")
    if not is_denied:
        return order
    # `You may skip it` excuses, while `no text may hold it` forbids.
    excuses = order.force is Force.PERMIT and not text.startswith(("no ", "neither ", "none "))
    return order._replace(force=Force.EXCUSE if excuses else Force.FORBID)


def _unspaced(text: str) -> Order | None:
    """`不要使用表情符号`"""
    kinds = set() if text.isascii() else {mark.lastgroup for mark in UNSPACED.finditer(text)}
    if not kinds:
        return None
    force = Force.PERMIT if "permit" in kinds else Force.REQUIRE
    return Order(Force.FORBID if "forbid" in kinds else force, "", UNSPACED.sub(" ", text))


def _thing_is_banned(text: str) -> Order | None:
    """`Emojis are banned`, `prices may be omitted`, `sources must not be left out`."""
    if not (verdict := IS_BANNED.search(text)):
        return None
    opening = text[: verdict.start()]
    force = Force.FORBID
    if opening.endswith((" not", " never")):
        force = Force.REQUIRE
    elif opening.endswith((" may", " can")):
        force = Force.EXCUSE
    return Order(force, "", f"include {after(NEGATION, MODAL.sub('', opening))}")


def _with_modal(text: str) -> Order | None:
    """`The reply must cite a source`, but not `list what they can do`."""
    if not (modal := MODAL.search(text)):
        return None
    subject = text[: modal.start()]
    words = subject.split()
    is_an_order = len(words) > 2 and words[0] in VERBS and VERB_AND_OBJECT.match(subject)
    if is_an_order or RELATIVE_CLAUSE.search(subject) or DESCRIPTION.search(subject):
        return None
    return Order(_force_of(modal), subject.strip(), after(PREAMBLE, text[modal.end() :]))


def _answer_does(text: str) -> Order | None:
    """`The answer is in French`, which instructs as much as `should be` does."""
    if not (subject := ANSWER_AS_SUBJECT.match(text)):
        return None
    word, _, rest = text[subject.end() :].partition(" ")
    forms = ({"is": "be", "are": "be", "has": "have"}.get(word), word[:-1], word[:-2])
    verb = next((form for form in forms if form in VERBS or form in ("avoid", "need")), word)
    return Order(Force.REQUIRE, subject[0], f"{word if word == 'does' else verb} {rest}")


def _thing_is_allowed(text: str) -> Order | None:
    """`Emojis are allowed`, `a receipt is required`."""
    if not (verdict := IS_ALLOWED.fullmatch(text)):
        return None
    return Order(_force_of(verdict), "", f"include {verdict['thing']}{verdict['rest']}")


def _force_of(words: re.Match[str]) -> Force:
    return Force.EXCUSE if words["excuse"] else Force.PERMIT if words["permit"] else Force.REQUIRE


def read_statement(text: str) -> Order | None:
    """For a sentence with no order in it. A long one is left out, as it is seldom a policy."""
    text = after(PREAMBLE, text)
    if not SHORTEST_STATEMENT <= len(text.split()) <= LONGEST_STATEMENT:
        return None
    affirmed, negations = NOT.subn("", text)
    force = Force.FORBID if negations % 2 else Force.REQUIRE
    return Order(force, "", f"include {affirmed}", is_statement=True)


def _limit(text: str) -> Order | None:
    """`The maximum refund is $100`."""
    limit = IS_LIMITED.fullmatch(text)
    return Order(Force.REQUIRE, limit[1], f"be {limit[2]}") if limit else None


def _is_bare_order(text: str, rest: str, *, is_denied: bool, continues: bool) -> bool:
    """`Cite a source`, `no emojis`, or `citing a source` after an order. `rest` has no negation."""
    if is_denied:
        return continues or not text.startswith("not ")
    return is_imperative(rest) or (continues and bool(re.match(r"\w+ing ", rest)))


def _as_modal(verb: re.Match[str]) -> str:
    """After `ensure that`, `is not used` means `must not be used`."""
    return f" must{verb['negation'] or ''}{' be' if verb['be'] else ''} "


def _denial(text: str) -> tuple[bool, str]:
    """Whether the text opens with a negation, and the rest. `Do not skip` negates twice."""
    is_denied = False
    while (negation := NEGATION.match(text)) and not COMPARISON.match(text, negation.end()):
        is_denied, text = not is_denied, after(PREAMBLE, text[negation.end() :])
    return is_denied, text
