"""The JSON file that Langfuse's "Export prompts" writes."""

import json
import re
from typing import Any

from rules.formats.decoding import clean
from rules.formats.errors import FormatError

REFERENCE = "@@@langfusePrompt:"
SYSTEM_ROLES = ("system", "developer")
SURROGATE = re.compile("[\ud800-\udfff]")


def read_export(text: str, name: str, prompt: str) -> tuple[dict[str, Any], str] | None:
    """The metadata and text of the newest version in an export, or None if this is no export."""
    entries = _entries(text, name)
    if not entries:
        return None
    names = sorted({entry["name"] for entry in entries})
    if len(names) > 1:
        if prompt not in names:
            raise FormatError(
                f"This Langfuse export holds {len(names)} prompts, such as "
                f"{', '.join(map(repr, names[:5]))}. Import it into a prompt with one of "
                "those names, or keep only one prompt in the file."
            )
        entries = [entry for entry in entries if entry["name"] == prompt]
    newest = max(entries, key=_version)
    body = _system_text(newest["prompt"])
    if REFERENCE in body:
        raise FormatError(
            f"The Langfuse prompt includes another ({REFERENCE}…). "
            "Replace the reference with that prompt's text."
        )
    if SURROGATE.search(body):
        raise FormatError("The Langfuse prompt holds half of a \\u escape pair. Export it again.")
    return {"name": newest["name"], "version": _version(newest)}, clean(body)


def _entries(text: str, name: str) -> list[dict[str, Any]]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        if name.lower().endswith(".json") and text.strip():
            raise FormatError(f"The file is not valid JSON ({error}). Export it again.") from error
        return []
    entries = data if isinstance(data, list) else [data]
    if not any(map(_resembles_entry, entries)):
        return []
    for number, entry in enumerate(entries, 1):
        match entry:
            case {"name": str(), "prompt": str() | list()}:
                continue
        raise FormatError(
            f"Entry {number} of the Langfuse export lacks a name or a prompt. Export it again."
        )
    return entries


def _resembles_entry(entry: object) -> bool:
    # A prompt that is itself written in JSON may well have a name, a type and a version.
    fields = entry.keys() if isinstance(entry, dict) else set()
    return {"name", "prompt"} <= fields or {"version", "labels"} <= fields


def _version(entry: dict[str, Any]) -> int:
    version = entry.get("version")
    return version if isinstance(version, int) else 0


def _system_text(prompt: str | list[Any]) -> str:
    if isinstance(prompt, str):
        return prompt
    texts: list[Any] = [
        message.get("content")
        for message in prompt
        if isinstance(message, dict) and str(message.get("role")).lower() in SYSTEM_ROLES
    ]
    if not texts or not all(isinstance(text, str) for text in texts):
        raise FormatError(
            "The Langfuse chat prompt has no system message in plain text. "
            "Paste the text that you want to govern instead."
        )
    return "\n\n".join(texts)
