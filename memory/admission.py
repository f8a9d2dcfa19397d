"""What is fit to remember: facts about a person that will likely hold in three months."""

import re
from collections.abc import Iterable

from governance.errors import CharterError, InvalidError, TooLargeError
from governance.scanning.personal import scan_numbers
from governance.scanning.secrets import scan_secrets
from governance.scanning.spans import MASK, hide
from memory import lines, paths

MAX_BYTES = 100 * 1024
MAX_LINES = 5_000

KINDS = ("identity", "preference", "domain")
BELONGS = {
    "task-state": "Task state belongs in the conversation or the task system.",
    "external-fact": "An outside fact belongs with its source: look it up with a tool when needed.",
    "secret": "A secret belongs in a password manager or a secret store.",
}
UNMISTAKABLE = {
    "task-state": re.compile(
        r"\[ \] |\**(?:todo|current (?:task|step)|task status)\** ?:"
        r"|(?:currently |now )?(?:on |at )?step \d+ ?(?:of|/) ?\d+\b"
        r" ?(?:$|[:;(–—-]|(?:is )?(?:done|complete|finished|failed))"
    ),
    "external-fact": re.compile(
        r"(?!.*\b(?:s?he|they|i|her|his|their|my|user)\b)"
        r"(?:the |today's )?(?:current [\w /]{0,30}(?:price|exchange rate)|weather (?:today|now))"
        r"[\w /]{0,40} is [^\d]{0,20}\d"
    ),
}
"""How a line starts that is of this kind, whoever it is about. Anything less sure is kept."""
SHORT_LIVED = re.compile(
    r"\b(?:today|tonight|tomorrow|right now|at the moment|for now|temporarily|in progress"
    r"|(?:this|next) (?:morning|afternoon|evening|week|weekend|month|sprint)"
    r"|(?:until|by|this|next|due) (?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|currently (?:debugging|fixing|waiting|blocked|working on)|(?:latest|current) version"
    r"|(?:stock|share|current) price|exchange rate|step \d+ (?:of|/))\b"
    r"|^(?:\[x\] |wip:|next steps?:|todo |waiting (?:for|on) )"
    r"|今天|明天|本周|下周|今日|明日|今週|来週"
)
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class UnfitError(CharterError):
    status = 422

    def __init__(self, kind: str, found: str = "", advice: str = "") -> None:
        message = " ".join(filter(None, ["Not remembered.", found, BELONGS[kind], advice]))
        super().__init__(message, code=kind, belongs=BELONGS[kind])


def check_kind(kind: str) -> None:
    if kind in BELONGS:
        raise UnfitError(kind)
    if kind and kind not in KINDS:
        raise InvalidError(f"A kind is one of {', '.join(KINDS)}.", field="kind")


def check_undeclared(facts: Iterable[str]) -> None:
    """Refuse new lines, given by their keys, that are plainly of a kind that is not remembered."""
    for fact in facts:
        for kind, pattern in UNMISTAKABLE.items():
            if pattern.match(fact):
                advice = f"If it is a lasting fact, send it with a kind: {', '.join(KINDS)}."
                raise UnfitError(kind, f'A line starts "{lines.shorten(fact, 40)}".', advice)


def looks_short_lived(fact: str) -> bool:
    return SHORT_LIVED.search(fact) is not None


def tidy(text: str) -> str:
    """The text with plain line ends, if a file can hold it."""
    if UNSTORABLE.search(text):
        raise InvalidError("Text cannot hold a NUL character or half of a surrogate pair.")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if len(text.encode()) > MAX_BYTES or text.count("\n") > MAX_LINES:
        raise TooLargeError(
            f"A file holds {MAX_BYTES // 1024} KB and {MAX_LINES:,} lines at most. "
            "Split it by topic."
        )
    return text


def admit(text: str, notes: list[str]) -> str:
    """The text as it may be stored. What had to be masked is added to `notes`."""
    text = tidy(text)
    if secrets := scan_secrets(text):
        raise UnfitError("secret", f"The text holds {secrets[0].kind}.")
    numbers = scan_numbers(text)
    for kind in dict.fromkeys(number.kind for number in numbers):
        notes.append(f"{kind.capitalize()} was masked: it now reads {MASK}.")
    return hide(text, numbers)


def admit_path(path: str) -> str:
    path = paths.clean(path)
    if admit(path, []) != path:
        raise UnfitError("secret", "The path holds a card or identity number.")
    return path
