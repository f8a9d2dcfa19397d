"""Keys and passwords, which anyone who can talk to the assistant may get it to repeat."""

from collections.abc import Iterator

from governance.scanning.secrets import find_secrets, mask, scan_secrets
from rules.checks.finding import Finding
from rules.checks.reporting import ERROR, report
from rules.checks.scope import Scope

__all__ = ["check", "find_secrets", "mask"]


def check(scope: Scope) -> Iterator[Finding]:
    for place, keys, text in scope.texts():
        if kinds := sorted({span.kind for span in scan_secrets(text)}):
            yield report(
                "secret",
                ERROR,
                f"There is {' and '.join(kinds)} in {place}.",
                advice="Revoke it, take it out and give it to the tool that needs it instead. "
                "If it was ever saved, have an admin purge it.",
                about=[place, text],
                rules=keys,
                quotes=[text] * len(keys),
            )
