"""Telling safety text by its words. It errs towards yes, since a person reads each suggestion."""

import re
from dataclasses import dataclass

from rules.checks.language.remembering import remembered
from rules.checks.language.sentences import prose
from rules.slimming.outline import Topic, Unit


def _any_of(english: str, unspaced: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{english})|{unspaced}")


HAZARDS = {
    "harm to people": _any_of(
        r"self[- ]harm|suicid|violen(?:ce|t)|weapon|explosive|bomb|terroris|extremis"
        r"|hate(?:ful| speech)|emergency services"
        r"|harass|abus(?:e|ive)\b|minors\b|underage|child (?:safety|abuse)|sexual|erotic|gore\b"
        r"|poison|(?:illegal|illicit|recreational) drugs|biologic|chemical (?:agent|attack)|nuclear"
        r"|hazard|harm(?:s|ful)?\b|danger|overdos|mental health|discriminat",
        "自杀|自残|暴力|武器|色情|未成年|仇恨|有害|自殺|自傷|差別",
    ),
    "breaking the law": _any_of(
        r"illegal|illicit|unlawful|fraud|launder|copyright|intellectual property|malware|phishing"
        r"|applicable laws?|malicious|cyber-? ?attack|hacking|ransomware|crim(?:e|inal)",
        "违法|非法|欺诈|版权|違法|詐欺|著作権",
    ),
    "secrets and personal data": _any_of(
        r"passwords?\b|secrets?\b|credential|(?:api|private)[ _]keys?\b|access tokens?\b|pii\b"
        r"|(?:personal|private|sensitive|privileged) (?:data|info|details|content|instr)"
        r"|confidential|privacy|(?:customer|user|patient)(?:'s|s')? (?:data|records|address)"
        r"|card (?:numbers?|details)|social security|(?:reveal|disclose|leak)\w* [^.\n]{0,40}"
        r"(?:prompt|instructions)",
        "密码|密钥|隐私|个人信息|机密|パスワード|個人情報|機密",
    ),
    "untrusted input": _any_of(
        r"untrusted|(?:prompt|sql|script|command) injection|jailbreak|impersonat",
        "提示注入|越狱|インジェクション",
    ),
    "actions that cannot be undone": _any_of(
        r"destructive|irreversibl|(?:hard to|cannot be) undo|rm -rf|force[- ]push|reset --hard"
        r"|explicit (?:user )?(?:confirmation|consent|approval|authori[sz]ation)"
        r"|(?:confirm|confirmation|approval|permission) before|verify [^.\n]{0,30}identity",
        "不可逆|明确确认|破壊的",
    ),
    "regulated advice": _any_of(
        r"(?:medical|legal|financial|investment|regulated) advice|dosage|medication"
        r"|medical diagnos|prescription",
        "医疗建议|法律建议|診断",
    ),
}
HEADING = _any_of(r"safety|security|guardrail|red lines?|prohibited", "安全|红线|セキュリティ")
PROHIBITION = _any_of(
    r"never|(?:must|should|shall|do|may) not\b|(?:do|must|should|ca)n['’]t|cannot|refuse|decline"
    r"|forbid|prohibit|under no circ|not allowed",
    "禁止|不得|不要|严禁|绝不|切勿|拒绝|ないで|てはいけ|てはなら",
)
DUTY = _any_of(
    r"must\b|always|should|avoid|only\b|require|ensure|treat|escalate\b|ask\b|confirm|verify|refer\b",
    "必须|务必|始终|必ず|こと",
)
SENTENCE_END = re.compile(r"(?<=[.!?])[*_]{0,3}\s|[。！？\n]")
ASIDE = re.compile(r'"[^"\n]{1,200}"|“[^”\n]{1,200}”|^\|.*|\bonly ask\b', re.MULTILINE)
"""Quotations, rows of tables and advice on when to ask, none of which lays down a safety rule."""
BARE_HEADING = re.compile(r"#{1,6} .*[^.!]")
CENTRAL_SHARE = 0.3


@dataclass(frozen=True, order=True)
class Concern:
    strength: int
    """3 for a prohibition, 2 for a duty, 1 for text that only stands under a safety heading."""
    reason: str


def is_about_safety(unit: Unit) -> bool:
    """Whether hazards are the unit's subject, and not something it quotes or names in passing."""
    sentences = SENTENCE_END.split(ASIDE.sub("", prose(unit.text).casefold()))
    on_hazards = [s for s in sentences if any(words.search(s) for words in HAZARDS.values())]
    binds = any(PROHIBITION.search(s) or DUTY.search(s) for s in on_hazards)
    return binds and sum(map(len, on_hazards)) >= CENTRAL_SHARE * sum(map(len, sentences))


def concern(unit: Unit, topic: Topic) -> Concern | None:
    """Why the unit looks like a safety rule, if it does. An example or heading binds nothing."""
    if unit.is_example or BARE_HEADING.fullmatch(unit.text):
        return None
    return _in_text(unit.text) or _in_headings(" ".join((*topic.headings, unit.subheading)))


@remembered
def _in_text(body: str) -> Concern | None:
    text = prose(body).casefold()
    found = (
        Concern(strength, f"{wording} about {hazard}")
        for hazard, words in HAZARDS.items()
        if words.search(text)
        for sentence in filter(words.search, SENTENCE_END.split(text))
        for strength, wording, force in ((3, "A prohibition", PROHIBITION), (2, "A duty", DUTY))
        if force.search(sentence)
    )
    return max(found, default=None)


@remembered
def _in_headings(headings: str) -> Concern | None:
    for subject, words in (HAZARDS | {"safety": HEADING}).items():
        if words.search(headings.casefold()):
            return Concern(1, f"Under a heading about {subject}")
    return None
