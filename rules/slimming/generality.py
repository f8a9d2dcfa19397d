"""How much a topic deserves to be resident.

What matters most is text that no message will call for, because it is about every answer.
"""

import re

from rules.checks.language.sentences import prose
from rules.slimming.outline import Topic
from rules.slimming.safety import DUTY, PROHIBITION, SENTENCE_END, concern

GENERAL_HEADING = re.compile(
    r"\b(?:general|principles?|core|role|identity|mission|persona(?:lity)?|tone|style|behaviou?r"
    r"|communication|critical|important|hierarchy|precedence|priorit(?:y|ies)|language|output"
    r"|responses?|final answer|reminders?|defaults?|basics?|before you|instructions|rules"
    r"|guidelines|discipline|intro(?:duction)?|format(?:ting)?)\b"
    r"|角色|原则|注意|通用|写作|结构|格式|全般|一般|基本|方針",
    re.IGNORECASE,
)
UNIVERSAL = re.compile(
    r"\b(?:always|never|at all times|by default|(?:any|every|all) (?:action|answer|response|turn"
    r"|message|request|task|step))|始终|所有|绝不|常に|必ず"
)
CONDITIONAL_HEADING = re.compile(r"\b(?:if|when|for|troubleshoot\w*|reference)\b", re.IGNORECASE)
GUARD_CHARS = 500
"""One guarded sentence does not make all of a long list a safety rule."""
GENERAL = 1.5
"""The score from which a topic is called general."""


def generality(topic: Topic) -> float:
    text = "\n".join(prose(unit.text) for unit in topic.prose).casefold()
    sentences = [sentence for sentence in SENTENCE_END.split(text) if sentence.strip()]
    if not sentences:
        return 0
    binding = sum(bool(PROHIBITION.search(s) or DUTY.search(s)) for s in sentences)
    universal = sum(bool(UNIVERSAL.search(sentence)) for sentence in sentences)
    concerns = [(min(len(u.text), GUARD_CHARS), concern(u, topic)) for u in topic.prose]
    guarding = sum(size * (found.strength - 1) for size, found in concerns if found)
    headings = " ".join(topic.headings)
    is_red_line = guarding > 0 and UNIVERSAL.search(headings.casefold()) is not None
    # A heading that is one general word says more than a sentence that holds one.
    named = len(GENERAL_HEADING.findall(headings)) / max(len(headings.split()), 1)
    return (
        min(4 * named, 2)
        + 0.5 * any(map(GENERAL_HEADING.search, topic.parents[-1:]))
        + (binding + 2 * universal) / (len(sentences) + 2)
        + 0.75 * guarding / topic.size
        + 2 * is_red_line
        - 2 * max(0, 1 - len(text) / topic.size)
        - bool(CONDITIONAL_HEADING.search(headings))
        - 0.25 * len(topic.parents)
    )
