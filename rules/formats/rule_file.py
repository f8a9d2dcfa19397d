"""One rule as a Markdown file: its fields as front matter, then its text."""

import math
import re
from dataclasses import replace
from typing import Any

from charter_client.catalogue import DEFAULT_LAYERS, Rule
from rules.formats import plain_yaml
from rules.formats.errors import FormatError
from rules.formats.front_matter import FRONT_MATTER
from rules.formats.records import build
from rules.formats.tags import lift_tag, tagged_priority

UNPLACED = math.inf
"""The position of a rule whose file gives none."""

DEFAULTS = Rule(key="", body="").to_data()
ALWAYS_WRITTEN = ("key", "priority", "position")
CONFLICT_MARKER = re.compile(r"^<{7} ", re.MULTILINE)


def write_rule(rule: Rule) -> str:
    usual = {**DEFAULTS, "layer": _usual_layer(rule.priority)}
    fields = {k: v for k, v in rule.to_data().items() if v != usual[k] or k in ALWAYS_WRITTEN}
    fields["position"] = int(rule.position) if rule.position % 1 == 0 else rule.position
    before, text, after = _unpadded(fields.pop("body", ""))
    if not text or "\r" in text or CONFLICT_MARKER.search(text):
        # As Markdown this would not be read back the same.
        return f"---\n{plain_yaml.dump({**fields, 'body': rule.body})}---\n"
    if before or after:
        fields["padding"] = [before, after]
    return f"---\n{plain_yaml.dump(fields)}---\n\n{text}\n"


def read_rule(content: str, default_key: str) -> tuple[Rule, int]:
    """The rule and the line on which its text begins."""
    if CONFLICT_MARKER.search(content):
        raise FormatError("The file has an unresolved merge conflict. Resolve it.")
    fields, rest = _split(content)
    blank, text, _ = _unpadded(rest)
    line = content.count("\n", 0, len(content) - len(rest) + len(blank)) + 1
    if bool(text) == ("body" in fields):
        raise FormatError(
            "The rule has text both below and in its front matter. Keep one."
            if text
            else "The rule has no text. Write it, or delete the file to retire the rule."
        )
    body = _padded(text, fields.pop("padding", ["", ""]))
    tag = "" if "priority" in fields else tagged_priority(text)
    rule = build(Rule, {"key": default_key, "body": body, **fields})
    if not math.isfinite(rule.position):
        raise FormatError("position: Give an ordinary number, such as 12 or 12.5.")
    priority = tag or rule.priority.upper()
    rule = replace(
        rule,
        priority=priority,
        layer=rule.layer.upper() if "layer" in fields else _usual_layer(priority),
        position=rule.position if "position" in fields else UNPLACED,
    )
    return (lift_tag(rule) if tag else rule), (line if text else 1)


def _usual_layer(priority: str) -> str:
    return DEFAULT_LAYERS.get(priority, DEFAULTS["layer"])


def _split(content: str) -> tuple[dict[str, Any], str]:
    if match := FRONT_MATTER.match(content):
        first_line = content.count("\n", 0, match.start("fields")) + 1
        return plain_yaml.load(match["fields"], first_line=first_line), content[match.end() :]
    if content.lstrip().startswith("---"):
        raise FormatError("The front matter needs a line of just --- before it and after it.")
    return {}, content


def _unpadded(body: str) -> tuple[str, str, str]:
    """The blank lines before, the text, and the white space after: editors change the outer two."""
    end = len(body.rstrip())
    start = body.rfind("\n", 0, end - len(body.strip())) + 1
    return body[:start], body[start:end], body[end:]


def _padded(text: str, padding: object) -> str:
    match padding:
        case [str(before), str(after)] if not (before + after).strip():
            return before + text + after
    raise FormatError('padding: Give the white space before and after the text, as ["", "\\n"].')
