"""The front matter of Cursor, Copilot, Claude and skill files.

It is read by line because Cursor's is not YAML: `globs: **/*` and `description: Use when: x`
are both common.
"""

import re
from typing import Any

FRONT_MATTER = re.compile(r"\s*^---[ \t]*\n(?P<fields>.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
FIELD = re.compile(r"^([A-Za-z][\w-]*)[ \t]*:", re.MULTILINE)
BLOCK_SCALAR = re.compile(r"\A[|>][+-]?[ \t]*\n")
GLOB = re.compile(r"(?:\{[^{}\n]*\}|[^,\n])+")

RULE_FILE_ENDINGS = (".mdc", ".instructions.md", "skill.md")
GLOB_FIELDS = ("globs", "applyto", "paths")
TELLING_FIELDS = {"description", "alwaysapply", *GLOB_FIELDS}
KNOWN_FIELDS = TELLING_FIELDS | {
    "allowed-tools",
    "argument-hint",
    "compatibility",
    "disable-model-invocation",
    "excludeagent",
    "license",
    "metadata",
    "name",
    "user-invocable",
}


def split_front_matter(text: str, name: str) -> tuple[dict[str, Any], str]:
    """A rule format's metadata and the text after it. Other front matter is part of the prompt."""
    match = FRONT_MATTER.match(text)
    if not match:
        return {}, text
    _, *parts = FIELD.split(match["fields"])
    fields = {
        key.lower(): value.strip() for key, value in zip(parts[::2], parts[1::2], strict=True)
    }
    if name.lower().endswith(RULE_FILE_ENDINGS):
        is_metadata = bool(fields.keys() & KNOWN_FIELDS)
    else:
        is_metadata = bool(fields.keys() & TELLING_FIELDS) and fields.keys() <= KNOWN_FIELDS
    return (_normalised(fields), text[match.end() :]) if is_metadata else ({}, text)


def _normalised(fields: dict[str, str]) -> dict[str, Any]:
    metadata: dict[str, Any] = {}
    for key, value in fields.items():
        if key in GLOB_FIELDS:
            metadata["globs"] = _globs(value)
        elif key == "alwaysapply":
            metadata["always_apply"] = _unquoted(value).lower() == "true"
        else:
            metadata[key] = _unquoted(" ".join(BLOCK_SCALAR.sub("", value).split()))
    return metadata


def _globs(value: str) -> list[str]:
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    globs = (glob.strip().removeprefix("- ").strip(" \"'") for glob in GLOB.findall(value))
    return [glob for glob in globs if glob]


def _unquoted(value: str) -> str:
    quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return value[1:-1] if quoted else value
