from rules.coverage.scoring import Sample
from rules.models import Prompt


def samples_of(prompt: Prompt) -> list[Sample]:
    """The prompt's cases that name rules."""
    return [
        Sample(
            id=case.pk,
            message=case.message,
            rules=tuple(case.rules),
            entry_point=case.entry_point,
            sources=tuple(case.sources),
            high_risk=case.high_risk,
        )
        for case in prompt.cases.defer("assertion_data", "variables")
        if case.rules
    ]
