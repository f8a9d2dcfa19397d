"""The tests of a promptfoo configuration. What would change meaning on the way is refused."""

import json
import re
from collections.abc import Iterator
from itertools import product
from typing import Any, TypeVar

from charter_client.variables import fill
from rules.cases.assertions import Assertion, literal
from rules.cases.uploads import promptfoo_yaml
from rules.cases.uploads.objects import Rows
from rules.formats.errors import FormatError

T = TypeVar("T", dict, list)

MESSAGE_NAMES = ("message", "question", "query", "input", "user_input", "prompt", "text")
RUNS_CODE = ("javascript", "python", "ruby", "webhook")
CODE_KEYS = (
    "transform",
    "transformVars",
    "contextTransform",
    "postprocess",
    "assertScoringFunction",
)
OUTSIDE = ("file://", "package:")
EXACT_CASE = "(?-i)"
PATTERNS = {
    "contains": EXACT_CASE + "{}",
    "equals": EXACT_CASE + r"\A{}\z",
    "starts-with": EXACT_CASE + r"\A{}",
}
DIRECT = {"icontains": "contains", "llm-rubric": "rubric", "is-json": "json"}
NO_CODE = "Charter runs no code and reads no files from an upload, so take it out."


def read_promptfoo(text: str, message_variable: str = "") -> Rows:
    document = promptfoo_yaml.load(text)
    config = document if isinstance(document, dict) else {"tests": document}
    if config.get("scenarios"):
        raise FormatError("“scenarios” cannot be imported. Write their tests out under “tests”.")
    default = _part(config.get("defaultTest"), dict, "“defaultTest”")
    for number, test in enumerate(_part(config.get("tests"), list, "“tests”"), start=1):
        try:
            cases = _cases(_part(test, dict, "A test"), default, message_variable)
            for variant, fields in enumerate(cases):
                yield f"Test {number}" + (f", combination {variant + 1}" if variant else ""), fields
        except FormatError as error:
            raise FormatError(f"Test {number}: {error}") from error


def _cases(test: dict, default: dict, message_variable: str) -> Iterator[dict[str, Any]]:
    def merged(name: str) -> dict:
        inherited, own = (_part(each.get(name), dict, f"“{name}”") for each in (default, test))
        return inherited | own

    options = merged("options")
    _require_plain(default | test)
    _require_plain(options)
    inherited = None if options.get("disableDefaultAsserts") else default.get("assert")
    checks = _part(inherited, list, "“assert”") + _part(test.get("assert"), list, "“assert”")
    rules = merged("metadata").get("rules") or []
    for values in _combinations(merged("vars"), expand=not options.get("disableVarExpansion")):
        texts = {name: _text(value) for name, value in values.items()}
        name = _message_name(texts, message_variable)
        yield {
            "title": _text(test.get("description"))[:200],
            "message": texts[name],
            "variables": {other: value for other, value in values.items() if other != name},
            "rules": [rules] if isinstance(rules, str) else rules,
            "assertions": [found.to_data() for c in checks for found in _assertions(c, texts)],
        }


def _combinations(variables: dict, *, expand: bool) -> Iterator[dict]:
    """promptfoo runs a test once for each text in a variable that lists several."""
    choices = [
        value
        if expand and isinstance(value, list) and value and isinstance(value[0], str)
        else [value]
        for value in variables.values()
    ]
    return (dict(zip(variables, chosen, strict=True)) for chosen in product(*choices))


def _message_name(variables: dict[str, str], chosen: str) -> str:
    usual = [name for name in variables if name.lower() in MESSAGE_NAMES]
    names = [chosen] if chosen else usual or list(variables)
    if len(names) != 1 or names[0] not in variables:
        raise FormatError(
            "Name the variable that holds the user's message. "
            f"This test has: {', '.join(variables) or 'none'}."
        )
    return names[0]


def _assertions(given: Any, variables: dict[str, str]) -> list[Assertion]:
    check = _part(given, dict, "An assertion")
    name = _text(check.get("type"))
    kind, negated = name.removeprefix("not-"), name.startswith("not-")
    if kind in RUNS_CODE:
        raise FormatError(f"A “{name}” assertion runs code or calls out. {NO_CODE}")
    _require_plain(check)
    if check.get("weight") == 0:
        return []
    if name == "assert-set":
        inner = _part(check.get("assert"), list, "“assert”")
        return [found for item in inner for found in _assertions(item, variables)]
    value = check.get("value")
    if kind == "equals" and isinstance(value, dict | list):
        # promptfoo compares these as JSON, whatever the spacing and the order of the keys.
        return [Assertion("json", _text({"const": value}), negated)]
    if not kind.endswith(("contains-any", "contains-all")):
        return [_assertion(kind, _rendered(value, variables), negated)]
    items = value if isinstance(value, list) else map(str.strip, _text(value).split(","))
    texts = [_rendered(item, variables) for item in items]
    if not (texts and all(texts)):
        raise FormatError(f"“{name}” needs a list of texts.")
    if kind.endswith("-any"):
        either = "|".join(map(literal, texts))
        return [Assertion("pattern", either if kind[0] == "i" else EXACT_CASE + either, negated)]
    if negated:
        raise FormatError(f"Charter has no assertion like “{name}”. Take it out.")
    return [_assertion(kind.removesuffix("-all"), text, negated) for text in texts]


def _assertion(kind: str, value: str, negated: bool) -> Assertion:
    if kind in DIRECT:
        return Assertion(DIRECT[kind], value, negated)
    if kind == "is-refusal":
        return Assertion("refusal", "", negated)
    if kind != "regex" and kind not in PATTERNS:
        raise FormatError(f"Charter has no assertion of the type “{kind}”. Take it out.")
    if not value:
        raise FormatError(f"“{kind}” needs a value.")
    pattern = EXACT_CASE + value if kind == "regex" else PATTERNS[kind].format(literal(value))
    return Assertion("pattern", pattern, negated)


def _rendered(value: Any, variables: dict[str, str]) -> str:
    text = _text(value)
    if not isinstance(value, str):
        return text
    if text.count("{{") * max(map(len, variables.values())) > promptfoo_yaml.MAX_EXPANDED_CHARS:
        raise FormatError("An assertion repeats its variables too many times.")
    if re.search(r"\{[{%]", fill(text, dict.fromkeys(variables, ""))):
        raise FormatError("An assertion holds a template that is not a plain variable of the test.")
    return fill(text, variables)


def _require_plain(part: dict) -> None:
    for key in CODE_KEYS:
        if part.get(key):
            raise FormatError(f"“{key}” runs code. {NO_CODE}")
    for key in ("threshold", "prefix", "suffix", "$ref"):
        if part.get(key) is not None:
            raise FormatError(f"“{key}” cannot be imported. Take it out, or write its effect out.")


def _text(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value, ensure_ascii=False)
    if value.startswith(OUTSIDE):
        raise FormatError(f"“{value[:80]}” is outside the file. {NO_CODE}")
    return value


def _part(value: Any, shape: type[T], name: str) -> T:
    if value is None:
        return shape()
    if not isinstance(value, shape):
        form = "a list" if shape is list else "lines of the form “name: value”"
        raise FormatError(f"{name} must be written out in this file, as {form}.")
    return value
