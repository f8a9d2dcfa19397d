"""A sentence as the things it requires, permits and forbids, and when."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from rules.checks.language.modality import (
    ALLOWED,
    BANNED,
    COMPARISON,
    LEFT_OUT,
    MODAL,
    NEGATION,
    STATED_LIMIT,
    TAIL,
    UNSPACED_FORCE,
)
from rules.checks.language.vocabulary import GENRES, VERBS


class Force(Enum):
    REQUIRE = auto()
    PERMIT = auto()
    FORBID = auto()
    EXCUSE = auto()
    """`There is no need to`: the opposite of a requirement, as a permission is of a ban."""


@dataclass(frozen=True, slots=True)
class Clause:
    force: Force
    subject: str
    predicate: str
    """What is to be done or not done, from its verb on, without the words that gave the force."""
    text: str
    condition: str = ""
    exception: str = ""
    is_aside: bool = False
    """A tail such as `without lists`, which bears only on its own sentence's matter."""
    trails: bool = False
    """Whether the condition comes last, as a detail, and not first, as a special case."""


MARKUP = re.compile(r"\*+|(?<!\w)_+|_+(?!\w)|\[\^\w+\]|\]\([^()\s]*\)|[\[\]]|\{#[^{}]*\}")
QUOTED = re.compile(r"""\"([^"]+)"|(?<!\w)'((?:[^']|(?<=\w)'(?=\w))+)'(?!\w)|`([^`]+)`""")
ASIDE = re.compile(r" ?\((?!\d+\)|unless|except|if )[^()]*\)")
STRAIGHT = str.maketrans("“”„«»「」‘’，：；", '"' * 7 + "'',:;")
LABEL = re.compile(
    r"((?:(?!\b(?:must|should|not|never|avoid|use|include|following)\b)[^:,\"]){1,45}): ?(?=\D)"
)
FIELD = re.compile(
    r"((?:output |response )?(?:tone|style|format|language|length|keywords|word (?:count|limit)))"
    rf": (?!(?:{'|'.join(sorted(VERBS))}|do|never|avoid|always|no|the|your?) )(.+)"
)
BANNED_LIST = re.compile(r"(?:forbidden|banned|prohibited) \w+: |\w+ to avoid: ")
LEADING_CONDITION = re.compile(
    r"(?:(?:only )?(?:if|when|whenever|unless|once|after|before|while|for|in|on|during|upon|given"
    r"|as long as|where|with|should(?! not| be))\b(?! no )|如果|若|当|对于|除非)[^,]*, ?"
    r"|[^、]*(?:場合|とき)[はに]?、?"
    r"|(?:if|when|for|in|during) .*?(?= (?:then|you (?:may|can|must|should))\b)"
)
SCENE_SETTING = re.compile(
    rf"(?:(?:in|within) (?:the|your|this) (?:{GENRES}|conclusion|introduction|opening|body|end)"
    r"|in addition|throughout|at the (?:end|start|beginning)|for (?:each|every|clarity)|to|despite"
    r"|(?:when|while) (?:writ|discuss|describ|explain|answer|respond|maintain)ing)\b[^,]*, "
)
"""Openings that look like a condition but always hold."""
CONDITION = re.compile(
    r",? \(?\b(?:(?P<regardless>even (?:if|when|though)|regardless|no matter|as if|because|since"
    r"|when (?:writ|discuss|describ|explain|answer|respond|referr)ing"
    r"|so that|so as|in order to"
    r"|(?<!able )(?<!ed )(?<!free )(?<!fine )(?<!okay )(?<!not )(?<!sure )(?<!have )(?<!needs )"
    r"to (?:ensure|keep|make|avoid|help|maintain|enhance|improve"
    r"|illustrate|emphasize|show|convey|create|engage|support|highlight|sound|provide))"
    r"|(?P<exception>unless|except|other than|apart from|save for)"
    r"|(?:only )?(?:if|when|whenever|until|provided that|as long as|in case)"
    r"|where (?:possible|appropriate|needed))\b[^;]*"
)
TELLING = re.compile(r"\b(?:state|say|admit|indicate|acknowledge)(?: \w+ly)?$")
"""In `say when you are unsure`, what follows `when` is the thing to say."""
JOINT = re.compile(
    r"; ?| [—–-]{1,2} |—|,? but (?!also)|: (?=no |(?:[\w']+ ){1,3}(?:must|should) )"
    r"|, (?:and )?(?=(?:ensur|provid|focus|us|mak|keep|contain)ing\b)"
    r"|,? and (?=(?:do not|never|avoid|always|must|should|no|not|be|use|keep|include|focus"
    r"|concentrate|instead|contain|exclude|omit|refrain|end|conclude|skip|ignore|leave)\b)"
)
PRESENT_TENSE = re.compile(
    rf"(?:the|your|each|every) (?:entire|whole|overall|total|first|last|final|cover|blog)? ?"
    rf"(?:{GENRES}|tone|style|length|word count|sentence|paragraph|title) (?=[a-z]+s |are )"
    r"|the \w+ (?=needs )"
)
"""`The answer is in French` instructs as much as `should be` does."""
ENSURE = re.compile(r"(?:please )?(?:ensur|make sure|be sure)")
FINITE = re.compile(r" (is|are|does|do)( not| never)? ")
PREAMBLE = re.compile(
    r"(?:(?:please|always|also|then|just|only|simply|and|but|instead|however|otherwise|finally"
    r"|additionally|in addition|in your \w+|generally|usually|by default|strictly|absolutely"
    r"|completely|entirely|clearly|explicitly|briefly|try to|aim to|remember to|strive to"
    r"|it is (?:essential|important|crucial|necessary|vital|required|mandatory)(?: to| that)?"
    r"|(?:make|be) sure(?: to| that)?|ensure(?: that| to)?|ensuring(?: that)?|you"
    r"|(?:do not|never) (?:forget|fail|hesitate) to)\b,? )*"
)
DETERMINED = re.compile(
    r"(?!\w+(?:ing|ed|ly|[^s]s) )[a-z]{3,} (?:the|an?|all|any|every|each|your|how|why|what|at least"
    r"|some|both|readers|users|yourself|only|specific|two|three|up with|off the|out the|his|her"
    r"|their|its|my|our|them|it|everything) "
)
NOT_VERBS = re.compile(r"(?:for|with|from|that|this|what|how|why|are|was|not|and|about|over|like) ")
DESCRIBES = re.compile(r"\S+ (?:\S+ )?(?:is|are|has|was|were)\b|\S+ of\b")


def normalise(sentence: str) -> str:
    """Lower case without markup. A quotation becomes one word, so no pattern matches inside it."""
    text = QUOTED.sub(_as_one_word, MARKUP.sub("", sentence.translate(STRAIGHT).lower()))
    text = re.sub(r"\bcan(?:not|'t)\b", "can not", text).replace("won't", "will not")
    return ASIDE.sub("", text.replace("n't", " not")).rstrip(".!:。！ ")


def _as_one_word(match: re.Match[str]) -> str:
    words = re.findall(r"[^\W_]+", match[0])
    if match[3]:
        # A leading digit keeps a dotted name from being stemmed, or matched by its parts.
        return f"0{''.join(words)}" if len(words) > 1 else f"_{''.join(words)}_"
    comma = "," if match[0][-2] == "," else ""
    return f'"_{"_".join(words)}_"{comma}'


def split_label(text: str) -> tuple[str, str]:
    if banned := BANNED_LIST.match(text):
        return "", f"do not use {text[banned.end() :]}"
    if field := FIELD.fullmatch(text):
        return "", f"use {field[1]} {field[2]}"
    label = LABEL.match(text)
    return (label[1], text[label.end() :]) if label and not DETERMINED.match(text) else ("", text)


def clauses(text: str) -> Iterator[Clause]:
    """The instructions in a normalised sentence. A sentence that only describes has none."""
    condition, text = "", _after(SCENE_SETTING, text)
    if leading := LEADING_CONDITION.match(text):
        condition, text = leading[0], text[leading.end() :].lstrip()
    first = None
    for part in JOINT.split(text):
        own_condition, exception = condition, ""
        if (trailing := CONDITION.search(part)) and not TELLING.search(part, 0, trailing.start()):
            part = part[: trailing.start()]
            if trailing["exception"]:
                exception = trailing[0]
            elif not trailing["regardless"]:
                own_condition += trailing[0]
        clause = _clause(part, follows=first)
        if clause is None:
            continue
        if first and not clause.subject and not part.startswith(("do ", "you ")):
            clause = replace(clause, subject=first.subject)
        first = first or clause
        yield from _with_tail(
            replace(clause, condition=own_condition, exception=exception, trails=not condition)
        )


def _clause(text: str, follows: Clause | None) -> Clause | None:
    if not text.isascii() and (marks := list(UNSPACED_FORCE.finditer(text))):
        kinds = {mark.lastgroup for mark in marks}
        force = Force.PERMIT if "permit" in kinds else Force.REQUIRE
        rest = UNSPACED_FORCE.sub(" ", text)
        return Clause(Force.FORBID if "forbid" in kinds else force, "", rest, text)
    rest = _after(PREAMBLE, text)
    if banned := BANNED.search(rest):
        thing = MODAL.sub("", rest[: banned.start()])
        force = Force.REQUIRE if re.search(r"\b(?:not|never)$", thing) else Force.FORBID
        if force is Force.FORBID and re.search(r"\b(?:may|can)$", rest[: banned.start()]):
            force = Force.EXCUSE
        return Clause(force, "", f"include {_after(NEGATION, thing)}", text)
    force, denied, rest = Force.REQUIRE, *_denial(rest)
    subject = ""
    rest = _with_modal(rest) if ENSURE.match(text) else rest
    modal = MODAL.search(rest) or PRESENT_TENSE.match(rest)
    if modal and modal.re is PRESENT_TENSE:
        subject, (denied, rest) = modal[0], _denial(_plain_verb(rest[modal.end() :]))
    elif modal and _is_subject(rest[: modal.start()]):
        subject = rest[: modal.start()].strip()
        force = Force.EXCUSE if modal["excuse"] else Force.PERMIT if modal["permit"] else force
        denied_again, rest = _denial(_after(PREAMBLE, rest[modal.end() :]))
        denied ^= denied_again
    elif allowed := ALLOWED.fullmatch(rest):
        rest, force = f"include {allowed[1]}{allowed[3]}", Force.PERMIT if allowed[2] else force
    elif limit := STATED_LIMIT.fullmatch(rest):
        subject, rest = limit[1], f"be {limit[2]}"
    elif not _is_order(text, rest, denied=denied, continues=follows is not None):
        return None
    if not denied and (left_out := LEFT_OUT.fullmatch(rest)):
        denied, rest = True, f"include {left_out[left_out.lastindex or 0]}"
    if denied:
        # `You may skip it` excuses, while `no text may hold it` forbids.
        is_leave = force is Force.PERMIT and not text.startswith(("no ", "neither ", "none "))
        force = Force.EXCUSE if is_leave else Force.FORBID
    return Clause(force, subject, rest, text)


def _with_modal(text: str) -> str:
    """What follows `ensure that`, as an order: `the name is not used` as `must not be used`."""
    if MODAL.search(text):
        return text
    return FINITE.sub(
        lambda m: f" must{m[2] or ''}{' be' if m[1] in ('is', 'are') else ''} ", text, 1
    )


def _plain_verb(text: str) -> str:
    word, _, rest = text.partition(" ")
    forms = ({"is": "be", "are": "be", "has": "have"}.get(word), word[:-1], word[:-2])
    verb = next((form for form in forms if form in VERBS or form in ("avoid", "need")), word)
    return text if word == "does" else f"{verb} {rest}"


def _after(pattern: re.Pattern[str], text: str) -> str:
    match = pattern.match(text)
    return text[match.end() :] if match else text


def _denial(text: str) -> tuple[bool, str]:
    """Whether the text opens with a negation, and the rest. `Do not skip` negates twice."""
    denied = False
    while (negation := NEGATION.match(text)) and not COMPARISON.match(text, negation.end()):
        denied, text = not denied, _after(PREAMBLE, text[negation.end() :])
    return denied, text


def _is_subject(text: str) -> bool:
    """Whether the modal verb after these words is the sentence's own, not a relative clause's."""
    if re.search(
        r"\b(?:that|which|who|what|how|as|they|whether|why|and you)\b(?: \S+){0,2} $", text
    ):
        return False
    return len(text.split()) <= 2 or not (DETERMINED.match(text) and text.split()[0] in VERBS)


def _is_order(text: str, rest: str, *, denied: bool, continues: bool) -> bool:
    """For a clause with no modal verb. `rest` is what follows its negation, if any."""
    if denied:
        return continues or not text.startswith("not ")
    return _is_imperative(rest) or (continues and bool(re.match(r"\w+ing ", rest)))


def _is_imperative(text: str) -> bool:
    if text.partition(" ")[0].rstrip(":,") in VERBS:
        return not DESCRIBES.match(text) or bool(re.match(r"\S+ (?:an?|the) ", text))
    return bool(DETERMINED.match(text)) and not NOT_VERBS.match(text)


def _with_tail(clause: Clause) -> Iterator[Clause]:
    tail = TAIL.search(clause.predicate)
    if not tail or COMPARISON.match(clause.predicate, tail.end() + 1):
        yield clause
        return
    head, rest = clause.predicate[: tail.start()], clause.predicate[tail.end() :].strip()
    text = clause.text.removesuffix(clause.predicate[tail.start() :])
    if clause.force is Force.FORBID and "without" in tail[0]:
        yield replace(clause, predicate=head, text=text, exception=f"without {rest}")
    elif clause.force is not Force.REQUIRE:
        yield replace(clause, predicate=head, text=text)
    else:
        yield replace(clause, predicate=head, text=text)
        yield replace(clause, force=Force.FORBID, predicate=rest, text=f"no {rest}", is_aside=True)
