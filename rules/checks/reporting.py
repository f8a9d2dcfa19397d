"""The one way to make a finding, so that none has an unstable id or shows a secret."""

import hashlib
from collections.abc import Iterable, Sequence

from governance.caching import MILLION, cache_up_to, size_of_texts
from governance.scanning.personal import scan_personal_data
from governance.scanning.secrets import mask
from governance.scanning.spans import MASK, hide
from rules.checks.finding import Finding

ERROR = "error"
WARNING = "warning"
QUOTE_LENGTH = 300


def report(
    check: str,
    severity: str,
    message: str,
    *,
    advice: str,
    about: Iterable[str],
    rules: Sequence[str] = (),
    quotes: Sequence[str] = (),
) -> Finding:
    """`about` holds the texts that the finding depends on, in any order."""
    digest = _digest(" ".join([check, *sorted(map(_digest, about))]))
    return Finding(
        id=f"{check}-{digest[:12]}",
        check=check,
        severity=severity,
        message=conceal(message),
        advice=advice,
        rules=tuple(rules),
        quotes=tuple(map(excerpt, quotes)),
    )


# Cached, like `excerpt`, because one long rule can be party to many findings.
@cache_up_to(MILLION, size_of_texts)
def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def conceal(text: str) -> str:
    masked = mask(text)
    return hide(masked, scan_personal_data(masked))


@cache_up_to(MILLION, size_of_texts)
def excerpt(text: str) -> str:
    """The text on one line, masked before it is cut so that no part of a secret is left."""
    line = " ".join(conceal(text).split())
    if len(line) <= QUOTE_LENGTH:
        return line
    start = max(0, line.find(MASK) - QUOTE_LENGTH // 2)
    return ("…" if start else "") + line[start : start + QUOTE_LENGTH] + "…"
