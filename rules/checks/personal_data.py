"""Details of a person, which would be sent along with everyone else's conversations."""

from collections.abc import Iterator

from governance.scanning.personal import scan_personal_data
from governance.scanning.secrets import mask
from rules.checks.finding import Finding
from rules.checks.reporting import WARNING, report
from rules.checks.scope import Scope


def check(scope: Scope) -> Iterator[Finding]:
    for place, keys, text in scope.texts():
        # Masked first, or the `password@host` of a connection string would pass for an address.
        if kinds := sorted({span.kind for span in scan_personal_data(mask(text))}):
            yield report(
                "personal-data",
                WARNING,
                f"There is {' and '.join(kinds)} in {place}.",
                advice="If it belongs to a person, take it out or use a made-up value. "
                "If it is a public contact, waive this finding.",
                about=[place, text],
                rules=keys,
                quotes=[text] * len(keys),
            )
