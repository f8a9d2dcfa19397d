"""Details of a person, which would be sent along with everyone else's conversations."""

from collections.abc import Iterator

from governance.scanning.personal import scan_personal_data
from governance.scanning.secrets import mask
from rules.checks.exposure import exposures
from rules.checks.finding import Finding
from rules.checks.reporting import WARNING
from rules.checks.scope import Scope


def check(scope: Scope) -> Iterator[Finding]:
    return exposures(
        scope,
        # Masked first, or the `password@host` of a connection string would pass for an address.
        lambda text: scan_personal_data(mask(text)),
        check="personal-data",
        severity=WARNING,
        advice="If it belongs to a person, take it out or use a made-up value. "
        "If it is a public contact, waive this finding.",
    )
