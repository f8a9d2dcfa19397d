"""Token counts for pages, which should not wait a third of a second for the tokenizer to load."""

import json
from collections.abc import Callable

from routing.delivery.pointer import Pointer, bundle_bytes
from rules.models import Prompt

USUAL_TOKENS, USUAL_BYTES = 100, 450
"""English prose, which stands in while the prompt has little or no resident text."""


def token_estimator(prompt: Prompt) -> Callable[[str], int]:
    """Estimates at the rate of the newest release, whose resident text the tokenizer counted."""
    tokens, size = USUAL_TOKENS, USUAL_BYTES
    if prompt.head:
        resident = json.loads(bundle_bytes(Pointer.of(prompt.head)))["resident"]
        tokens, size = tokens + resident["tokens"], size + _size(resident["text"])
    return lambda text: -(-_size(text) * tokens // size)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
