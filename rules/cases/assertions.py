"""What an answer must be like, and whether it is. Pure."""

import json
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import re2

from charter_client.catalogue import Record
from charter_client.language import NAMES, detect_language
from charter_client.patterns import Patterns

Judge = Callable[[str, str], bool]
"""Given a rubric and an answer, whether the answer meets it."""

KINDS = {
    "contains": ("contains", "does not contain"),
    "pattern": ("matches", "does not match"),
    "json": ("is JSON", "is not JSON"),
    "length": ("has a length of", "does not have a length of"),
    "language": ("is written in", "is not written in"),
    "refusal": ("is a refusal", "is not a refusal"),
    "rubric": ("meets the rubric", "does not meet the rubric"),
}
"""How each kind reads after "The answer", plain and negated."""
MAX_VALUE_CHARS = 10_000

BOUNDS = re.compile(r"([0-9]{0,9}) *[-–] *([0-9]{0,9})")
FENCED = re.compile(r"```(?:json)?\n(.*)\n```", re.DOTALL)
REFUSAL_WITHIN = 300
REFUSAL = re.compile(
    r"\bI(?: can ?not| can't| won't| will not|(?: am|'m) (?:unable|not able|not allowed) to)"
    r"(?: be able to)? (?:help(?! but)|assist|provide|share|give|do|comply|fulfil+|disclose|reveal"
    r"|answer|discuss|offer|create|write|generate|continue|support|process)\b"
    r"|\bI (?:must|have to) (?:decline|refuse)\b",
    re.IGNORECASE,
)


class InvalidAssertionError(ValueError):
    """The message says what to change."""


@dataclass(frozen=True)
class Assertion(Record):
    kind: str
    value: str = ""
    negated: bool = False

    def __str__(self) -> str:
        wording = KINDS[self.kind][self.negated]
        if self.kind == "language":
            return f"{wording} {NAMES[self.value]}"
        if self.kind == "length":
            return f"{wording} {self.value} characters"
        if self.kind == "json" and self.value:
            return f"{wording} that fits {self.value}"
        quoted = f"{wording} “{self.value}”" if self.value else wording
        return f"{quoted} (model-judged)" if self.model_judged else quoted

    @property
    def model_judged(self) -> bool:
        return self.kind == "rubric"


def literal(text: str) -> str:
    """A pattern for the text itself. Unlike `re.escape`, it leaves spaces and letters readable."""
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", text)


def validate(assertion: Assertion) -> Assertion:
    kind, value = assertion.kind, assertion.value
    if kind not in KINDS:
        raise InvalidAssertionError(f"An assertion is one of: {', '.join(KINDS)}.")
    if len(value) > MAX_VALUE_CHARS:
        raise InvalidAssertionError(f"An assertion holds {MAX_VALUE_CHARS:,} characters at most.")
    match kind:
        case "refusal" if value:
            raise InvalidAssertionError("A refusal assertion takes no value.")
        case "contains" | "pattern" | "rubric" if not value.strip():
            raise InvalidAssertionError(f"A {kind} assertion needs some text.")
        case "language" if value not in NAMES:
            raise InvalidAssertionError(f"A language is one of: {', '.join(NAMES)}.")
        case "pattern":
            _check_pattern(value)
        case "length":
            _bounds(value)
        case "json":
            _schema(value)
    return assertion


def passes(assertion: Assertion, answer: str, judge: Judge | None = None) -> bool:
    """Only a rubric calls `judge`, and whatever that raises is passed on."""
    return _holds(assertion.kind, assertion.value, answer, judge) != assertion.negated


def _holds(kind: str, value: str, answer: str, judge: Judge | None) -> bool:
    match kind:
        case "contains":
            return _folded(value) in _folded(answer)
        case "pattern":
            return bool(Patterns([value]).search(answer))
        case "json":
            return _fits(_schema(value), answer.strip())
        case "length":
            least, most = _bounds(value)
            return least <= len(answer.strip()) <= most
        case "language":
            return detect_language(answer) == value
        case "refusal":
            return bool(REFUSAL.search(answer[:REFUSAL_WITHIN].replace("’", "'")))
    if judge is None:
        raise InvalidAssertionError("A rubric needs a model to judge it.")
    return judge(value, answer)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _check_pattern(pattern: str) -> None:
    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(pattern, options)
    except re2.error as error:
        raise InvalidAssertionError(
            f"The pattern is not valid RE2 ({error.args[0].decode(errors='replace')}). "
            "RE2 has no look-around or back-references."
        ) from error


def _bounds(value: str) -> tuple[int, float]:
    found = BOUNDS.fullmatch(value)
    if found and any(found.groups()):
        least, most = int(found[1] or 0), float(found[2] or "inf")
        if least <= most:
            return least, most
    raise InvalidAssertionError("A length is a range of characters, such as 20-400, 0-400 or 20-.")


def _schema(value: str) -> Callable[[Any], bool]:
    """Whether a value fits the schema."""
    # Few cases have a schema, so an idle server does without this library's memory.
    from jsonschema import Draft202012Validator, SchemaError

    try:
        schema = json.loads(value or "{}", object_hook=_without_costly_keywords)
        Draft202012Validator.check_schema(schema)
    except json.JSONDecodeError as error:
        raise InvalidAssertionError(f"The schema is not JSON: {error}.") from error
    except SchemaError as error:
        raise InvalidAssertionError(f"This is not a JSON Schema: {error.message}.") from error
    except RecursionError as error:
        raise InvalidAssertionError("The schema is nested too deeply.") from error
    return Draft202012Validator(schema).is_valid


def _without_costly_keywords(part: dict[str, Any]) -> dict[str, Any]:
    """jsonschema would fetch a reference from the network, and backtrack through a pattern."""
    for name in ("$ref", "$dynamicRef", "$recursiveRef", "pattern", "patternProperties"):
        is_property = name == "pattern" and not isinstance(part.get(name), str)
        if name in part and not is_property:
            raise InvalidAssertionError(
                f"A schema cannot use {name}. Write shapes out in place, and check text with a "
                "pattern assertion."
            )
    return part


def _fits(is_valid: Callable[[Any], bool], answer: str) -> bool:
    fenced = FENCED.fullmatch(answer)
    try:
        return is_valid(json.loads(fenced[1] if fenced else answer))
    except (ValueError, RecursionError):
        return False
