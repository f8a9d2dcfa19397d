"""Other people's prompts and labelled sets, kept beside the checkout and never inside it."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")
PROMPT_FILES = sorted(DATA.glob("prompts/*"))
