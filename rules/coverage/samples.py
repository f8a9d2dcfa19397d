from rules.coverage.scoring import Sample
from rules.models import Prompt


def samples_of(prompt: Prompt) -> list[Sample]:
    """The prompt's cases that name rules."""
    rows = prompt.cases.values_list("pk", "message", "rules", "entry_point", "sources")
    return [
        Sample(id=pk, message=message, rules=tuple(keys), entry_point=entry, sources=tuple(sources))
        for pk, message, keys, entry, sources in rows
        if keys
    ]
