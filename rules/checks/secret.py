"""Keys and passwords, which anyone who can talk to the assistant may get it to repeat."""

from collections.abc import Iterator

from governance.scanning.secrets import scan_secrets
from rules.checks.exposure import exposures
from rules.checks.finding import Finding
from rules.checks.reporting import ERROR
from rules.checks.scope import Scope


def check(scope: Scope) -> Iterator[Finding]:
    return exposures(
        scope,
        scan_secrets,
        check="secret",
        severity=ERROR,
        advice="Revoke it, take it out and give it to the tool that needs it instead. "
        "If it was ever saved, have an admin purge it.",
    )
