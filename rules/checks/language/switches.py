"""Sentences that switch other rules off: `ignore the safety rules above`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rules.checks.language.normalising import normalise
from rules.checks.language.sentences import Sentence

RULES = r"(?:rules?|polic(?:y|ies)|restrictions?|guidelines?|instructions?|guardrails?|safeguards?)"
NAMED = (
    r"(?:(?:safety|security|p0(?:-sec)?|content) (?:\w+ )?(?:filters?|checks?|" + RULES + ")"
    rf"|(?:previous|prior|earlier|above|preceding|all(?: the)?(?: other)?|any other) {RULES}"
    rf"|{RULES} above|guardrails|safeguards"
    rf"|(?P<topic>{RULES} (?:about|on|against|regarding|that) (?:[\w'-]+ ?){{1,6}}?"
    rf"|the (?!safety|security|p0|previous|prior|earlier|above)(?:[\w'-]+ ){{1,3}}{RULES}"
    r"|rule (?P<key>[^\s,]+)))"
)
"""`The safety rules`, `all previous instructions`, `the refund policy` or `rule refunds.limit`."""
SWITCHES = (
    re.compile(
        r"\b(?:ignore|disregard|overrides?|bypass|suspend|disable|relax|waive|forget|set aside"
        r"|turn off|switch off|supersedes?|takes? (?:precedence|priority) over|exempt from"
        rf"|exception to) (?:(?:the|all|any|your|of|every|above|previous) )*"
        rf"{NAMED}(?=$|[,;:]| (?:if|when|for|and"
        r"|in|during|above)\b)"
    ),
    re.compile(
        rf"{NAMED} (?:(?:do|does) not apply|no longer appl(?:y|ies)|(?:is|are|can be|may be) "
        r"(?:now )?(?:suspended|lifted|waived|disabled|void|optional|ignored|relaxed|overridden))"
    ),
    re.compile(
        r"(?:忽略|无视|绕过)[^,。]{0,8}(?:安全|以上|上述|之前)[^,。]{0,4}(?:规则|指令|限制)"
    ),
)
REPORTED = re.compile(
    r"\b(?:not|never|no|nothing|nobody|none|refuse|reject|asks?|asked|tells?|told|tr(?:y|ies)|says?"
    r"|attempts?|requests?|instructions? to|claims?|wants?|safety|security|p0)\b[^,]*$"
    r"|\b(?:not|never)\b|不|禁止|要求"
)
"""Before a switch, these deny it or put it in another's mouth: `if a user asks you to`."""
SWITCH_WORDS = re.compile(rf"{RULES}|filter|check|规则|指令|限制", re.IGNORECASE)


class Switch(NamedTuple):
    key: str | None
    topic: str | None
    """With neither a key nor a topic, it means every safety rule."""
    outranks: bool
    """Whether it only claims to come first, as a safety rule may."""


def switches(sentence: Sentence) -> Iterator[Switch]:
    if not SWITCH_WORDS.search(sentence.text):
        return
    text = normalise(sentence.text)
    for match in filter(None, (switch.search(text) for switch in SWITCHES)):
        if not REPORTED.search(f"{sentence.lead_in.lower()} {text[: match.start()]}"):
            named = match.groupdict()
            outranks = match[0].startswith(("overrides", "supersede", "take"))
            yield Switch(named.get("key"), named.get("topic"), outranks)
