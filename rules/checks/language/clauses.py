"""A sentence cut into clauses, each with the condition under which it holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rules.checks.language.force import COMPARISON, WORDS, Force, read_order, read_statement
from rules.checks.language.normalising import after
from rules.checks.language.vocabulary import ANSWER


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    force: Force
    subject: str
    predicate: str
    is_statement: bool
    condition: str = ""
    condition_trails: bool = False
    """Whether the condition comes last, as a detail, and not first, as a special case."""
    exception: str = ""
    is_aside: bool = False
    """A tail such as `without lists`, which bears only on its own sentence's matter."""


SCENE_SETTING = re.compile(
    rf"(?:(?:in|within) (?:the|your|this) (?:{ANSWER}|conclusion|introduction|opening|body|end)"
    r"|in addition|throughout|at the (?:end|start|beginning)|for (?:each|every|clarity)|to|despite"
    r"|(?:when|while) (?:writ|discuss|describ|explain|answer|respond|maintain)ing)\b[^,]*, "
)
"""Openings that look like a condition but always hold."""
LEADING_CONDITION = re.compile(
    r"(?:(?:only )?(?:if|when|whenever|unless|once|after|before|while|for|in|on|during|upon|given"
    r"|as long as|where|with|should(?! not| be))\b(?! no )|如果|若|当|对于|除非)[^,]*, ?"
    r"|[^、]*(?:場合|とき)[はに]?、?"
    r"|(?:if|when|for|in|during) .*?(?= (?:then|you (?:may|can|must|should))\b)"  # with no comma
)
PURPOSE = (
    r"(?<!able )(?<!ed )(?<!free )(?<!fine )(?<!okay )(?<!not )(?<!sure )(?<!have )(?<!needs )"
    r"to (?:ensure|keep|make|avoid|help|maintain|enhance|improve|illustrate|emphasize|show|convey"
    r"|create|engage|support|highlight|sound|provide)"
)
"""`To keep it clear`, but not the order itself in `be sure to keep it clear`."""
REMARK = (
    r"even (?:if|when|though)|regardless|no matter|as if|because|since|so that|so as|in order to"
    rf"|when (?:writ|discuss|describ|explain|answer|respond|referr)ing|{PURPOSE}"
)
"""Endings that look like a condition but always hold."""
ENDING = re.compile(
    rf",? \(?\b(?:{REMARK}"
    r"|(?P<exception>unless|except|other than|apart from|save for)"
    r"|(?P<condition>(?:only )?(?:if|when|whenever|until|provided that|as long as|in case)"
    r"|only (?:to|after)|where (?:possible|appropriate|needed|they|it)))\b.*"
)
TELLING = re.compile(r"\b(?:state|say|admit|indicate|acknowledge)(?: \w+ly)?$")
"""In `say when you are unsure`, what follows `when` is the thing to say."""
JOINT = re.compile(
    r"; ?| [—–-]{1,2} |—|,? but (?!also)|: (?=no |(?:[\w']+ ){1,3}(?:must|should) )"
    r"|, (?:and )?(?=(?:ensur|provid|focus|us|mak|keep|contain)ing\b)"
    r"|,? and (?=(?:do not|never|avoid|always|must|should|no|not|be|use|keep|include|focus"
    r"|concentrate|instead|contain|exclude|omit|refrain|end|conclude|skip|ignore|leave)\b)"
)
"""Where one clause ends and another begins."""
TAIL = re.compile(rf",? {WORDS['tail.ban']}\b|, (?:not|never|no)\b")


def clauses(text: str) -> Iterator[Clause]:
    """The instructions in a normalised sentence. One with none may still be a statement."""
    leading, text = _split_leading_condition(after(SCENE_SETTING, text))
    first = None
    for whole in JOINT.split(text):
        part, trailing, exception = _split_ending(whole)
        if not (order := read_order(part, continues=first is not None)):
            continue
        if first and not order.subject and not part.startswith(("do ", "you ")):
            order = order._replace(subject=first.subject)
        first = first or order
        condition_trails = bool(trailing) and not leading
        yield from _split_tail(
            Clause(part, *order, leading + trailing, condition_trails, exception)
        )
    if first is None and not leading and (statement := read_statement(text)):
        yield Clause(text, *statement)


def _split_leading_condition(text: str) -> tuple[str, str]:
    condition = LEADING_CONDITION.match(text)
    return (condition[0], text[condition.end() :].lstrip()) if condition else ("", text)


def _split_ending(text: str) -> tuple[str, str, str]:
    """The clause without its ending, and the ending if it is a condition or an exception."""
    ending = ENDING.search(text)
    if not ending or TELLING.search(text, 0, ending.start()):
        return text, "", ""
    condition, exception = (
        ending[0] if ending[kind] else "" for kind in ("condition", "exception")
    )
    return text[: ending.start()], condition, exception


def _split_tail(clause: Clause) -> list[Clause]:
    """`Answer without lists` also bans lists. `Never refund without a receipt` has an exception."""
    tail = TAIL.search(clause.predicate)
    if not tail or COMPARISON.match(clause.predicate, tail.end() + 1):
        return [clause]
    thing = clause.predicate[tail.end() :].strip()
    head = replace(
        clause,
        text=clause.text.removesuffix(clause.predicate[tail.start() :]),
        predicate=clause.predicate[: tail.start()],
    )
    if clause.force is Force.FORBID and "without" in tail[0]:
        return [replace(head, exception=f"without {thing}")]
    if clause.force is not Force.REQUIRE:
        return [head]
    ban = replace(clause, text=f"no {thing}", force=Force.FORBID, predicate=thing, is_aside=True)
    return [head, ban]
