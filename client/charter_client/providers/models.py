"""The table of what each model caches, and at what price."""

import os
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

BUILT_IN = Path(__file__).with_name("models.toml")


@dataclass(frozen=True, kw_only=True)
class Model:
    """One entry; `models.toml` explains the fields."""

    min_tokens: int = 1024
    write: float = 1
    read: float = 0.1
    marks: bool = False
    late_system: bool = False


def model_table() -> dict[str, Model]:
    own = os.environ.get("CHARTER_MODELS_FILE")
    return _read(BUILT_IN) | (_read(Path(own)) if own else {})


def find_model(model_id: str) -> Model:
    table = model_table()
    names = [name for name in table if name in model_id.lower()]
    return table[max(names, key=len)] if names else Model()


@cache
def _read(path: Path) -> dict[str, Model]:
    try:
        entries = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return {name.lower(): Model(**fields) for name, fields in entries.items()}
    except (OSError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a table of models: {error}") from error
