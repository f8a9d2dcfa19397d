"""Facts that the world will change under the prompt, and so belong in L4."""

import re
from collections.abc import Iterator

from rules.checks.finding import Finding
from rules.checks.language.sentences import line_at, prose
from rules.checks.reporting import WARNING, report
from rules.checks.scope import Scope

MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
DAY = r"\d\d?(?:st|nd|rd|th)?"
FACTS = {
    "a date": re.compile(
        r"(?<![\w/-])20\d\d[-/]\d\d[-/]\d\d(?![\w/-])|\b\d\d?[/.]\d\d?[/.]20\d\d\b|20\d\d ?年"
        rf"|\b{MONTH} (?:{DAY},? )?20\d\d\b|\b{MONTH} {DAY}\b|\b{DAY} (?:of )?{MONTH}"
        r"|\b[QH][1-4],? 20\d\d\b|\b(?i:as of|until|since|by|in) (?:early |mid-|late )?20[2-9]\d\b"
    ),
    "a price": re.compile(
        r"[€£¥] ?\d[\d,.]{0,15}|\$(?:\d[\d,.]{0,15}\d|\d(?= ?(?:/|per |a month|each|fee)))"
        r"|(?<![\d,.])\d[\d,.]{0,15} ?(?:USD|EUR|GBP|dollars|euros|€|元|円)|\b(?:USD|EUR|GBP) ?\d"
    ),
    "a version": re.compile(
        r"(?i)\b(?:version|release) (?:is )?v?\d+(?:\.\d+)*\b|(?<![\w/@.-])v\d+(?:\.\d+)+\b"
        r"|\b(?:latest|newest|current) (?:\w+ )?(?:version|release|model) is\b"
    ),
    "a timeline": re.compile(
        r"(?i)\b(?:(?:will be|is being|was|were|has been) (?:launched|released|discontinued|retired"
        r"|sunset|shut down|taken down|restored|rolled out) (?:on|in|next|last|this|soon)"
        r"|(?:launch(?:es)?|ships?|ends|expires|starts|returns) (?:next|this) "
        r"(?:week|month|quarter|year)"
        r"|currently (?:in beta|in preview|unavailable|down|out of stock|suspended|on sale)"
        r"|temporarily (?:unavailable|closed|suspended|disabled)|coming soon"
        r"|until further notice)\b"
    ),
}
ILLUSTRATION = re.compile(
    r"`[^`\n]*`|https?://\S+|(?:\be\.g\.|(?i:\bfor example|\bsuch as)).{0,80}"
)


def check(scope: Scope) -> Iterator[Finding]:
    for rule in scope.rules:
        if rule.layer == "L4":
            continue
        text = prose(rule.body)
        stated = ILLUSTRATION.sub(lambda match: " " * len(match[0]), text)
        found = {kind: match for kind, fact in FACTS.items() if (match := fact.search(stated))}
        if not found:
            continue
        at = min(match.start() for match in found.values())
        yield report(
            "volatile-fact",
            WARNING,
            f"This rule states {' and '.join(found)}, which will go out of date.",
            advice="Move the fact to L4, with its source and expiry, for a tool to look up.",
            about=[rule.body],
            rules=[rule.key],
            quotes=[line_at(text, at)],
        )
