"""The word lists, which are the TOML files beside this one. A list is comma-separated text."""

import tomllib
from pathlib import Path
from typing import Any


def load(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


def entries(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",")]


def any_of(text: str) -> str:
    """A pattern for any entry of a list, the longest first. An entry may itself be a pattern."""
    return "(?:" + "|".join(sorted(entries(text), key=len, reverse=True)) + ")"
