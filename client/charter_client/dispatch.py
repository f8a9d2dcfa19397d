"""How much thinking a message deserves, and in which language, decided before the costly call."""

import json
import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from charter_client.deadline import within
from charter_client.language import NAMES, detect_language, likeliest_language
from charter_client.untrusted import quote

logger = logging.getLogger(__name__)

COMPLEXITIES = ("simple", "medium", "complex")
"""Tiers 1, 2 and 3."""
MAX_REPLY_TOKENS = 256
MAX_MESSAGE_CHARS = 2_000
SCHEMA = {
    "type": "object",
    "properties": {
        "language": {"type": "string", "enum": [*NAMES, "unsure"]},
        "complexity": {"type": "string", "enum": list(COMPLEXITIES)},
    },
    "required": ["language", "complexity"],
    "additionalProperties": False,
}
INSTRUCTION = (
    'Classify the message below. Reply with JSON only. "language" is its ISO 639-1 code, or '
    '"unsure". "complexity" is "simple" for one look-up or small talk, "medium" for a few steps, '
    'and "complex" for analysis, planning or comparison across sources.'
)
ANALYSIS_WORDS = (
    "why|por qué|pourquoi|warum|wieso|почему|чому|为什么|なぜ",
    "compar[aei]|vergleich|сравн|порівн|比较|比較|对比",
    "difference|diferencia|différence|unterschied|разниц|різниц|区别",
    "explain|explica|expliqu|erklär|объясн|поясн|解释",
    "analy[sz]|analiz|análisis|(?:про)?ан(?:ализ|аліз)|分析",
    "forecast|previsión|pronóstic|prévision|prognos|с?прогноз|预测",
    "strateg|estrateg|stratég|стратег|策略",
    "optimi[sz]|optimier|оптимиз|оптиміз|优化",
    "diagnos|diagnós|debug|root cause|диагност|діагност|调试",
    "step by step|paso a paso|étape par étape|schritt für schritt|пошагов|покроков|一步一步",
    "trade-?off|pros and cons|pros y contras|inconvénients|nachteile|плюсы и|плюси і|优缺点",
)
"""Each line is one sign, as words begin in the seven languages of the ready replies."""
ANALYSIS = re.compile(f"(?<![a-zа-я])(?:({')|('.join(ANALYSIS_WORDS)}))")
PART = re.compile(r"[?？]+(?![\w-]{1,40}=)|^[ \t]*(?:[-*]|\d+[.)]) ", re.MULTILINE)
"""A question or a list item. The look-ahead leaves out a URL's query."""
IDEOGRAPH = re.compile("[\u3400-\u9fff]")
LONG_CHARS = (300, 1_200)


@dataclass(frozen=True)
class Dispatch:
    language: str | None
    tier: int
    reason: str


def dispatch_locally(message: str) -> Dispatch:
    start = message[:MAX_MESSAGE_CHARS]
    # An ideograph says about as much as three letters.
    size = len(start) + 2 * len(IDEOGRAPH.findall(start))
    signs = {
        "length": sum(size > limit for limit in LONG_CHARS),
        "analysis": min(len({word.lastindex for word in ANALYSIS.finditer(start.lower())}), 3),
        "several parts": min(max(len(PART.findall(start)) - 1, 0), 2),
        "code": "```" in start,
    }
    points = sum(signs.values())
    tier = 1 if points == 0 else 2 if points < 3 else 3
    found = ", ".join(name for name, count in signs.items() if count) or "a short, single request"
    return Dispatch(detect_language(message), tier, found)


@dataclass(frozen=True)
class SmallModel:
    """A dispatcher backed by a language model; the local one stands in when it fails.

    `complete(prompt, schema, max_tokens)` returns the model's text.
    """

    complete: Callable[[str, Mapping[str, Any], int], str]
    timeout: float = 1.5

    def __call__(self, message: str) -> Dispatch:
        try:
            reply = json.loads(self._ask(message))
            language, tier = reply["language"], COMPLEXITIES.index(reply["complexity"]) + 1
            return Dispatch(language if language in NAMES else None, tier, "the small model")
        except Exception as error:  # The caller's function may raise anything; the turn goes on.
            failure = f"the small model failed ({type(error).__name__})"
            logger.warning("Dispatching locally: %s.", failure)
            local = dispatch_locally(message)
            return Dispatch(local.language, local.tier, f"{local.reason}; {failure}")

    def _ask(self, message: str) -> str:
        prompt = f"{INSTRUCTION}\n\n{quote('message', message[:MAX_MESSAGE_CHARS])}"
        return within(self.timeout, lambda: self.complete(prompt, SCHEMA, MAX_REPLY_TOKENS))


def ready_reply(replies: Mapping[str, str], message: str) -> tuple[str, str]:
    """The language and text of a tier 0 reply: the user's, else English, else the first."""
    language = detect_language(message) or likeliest_language(message, replies)
    if language is None or language not in replies:
        language = "en" if "en" in replies else min(replies)
    return language, replies[language]
