"""A key for a new rule whose author gives none."""

from rules.formats.naming import Keys, key_stem, phrase
from rules.models import Change, Prompt


def suggest_key(prompt: Prompt, body: str) -> str:
    """From its opening words, and unlike the key of any rule that is, was or is being added."""
    stem = key_stem("", phrase(body))
    used = prompt.rules.filter(key__istartswith=stem).values_list("key", flat=True)
    by_hand = prompt.changes.filter(state=Change.State.OPEN, kind=Change.Kind.EDIT)
    proposed = (edit.key for change in by_hand.only("prompt", "edit_data") for edit in change.edits)
    return Keys([*used, *proposed]).claim(stem)
