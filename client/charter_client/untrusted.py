"""Delimits data, so that it can neither close its block nor pass for a tagged rule."""

import re

from charter_client.catalogue import PRIORITIES

TAG = "untrusted-data"
INVISIBLE = r"\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"


def _spelled(word: str) -> str:
    return f"[{INVISIBLE}]*".join(map(re.escape, word))


DELIMITER_START = re.compile(rf"[<＜](?=[\s/／{INVISIBLE}]*{_spelled(TAG)})", re.IGNORECASE)
PRIORITY_TAG = re.compile(
    rf"[\[［【][\s{INVISIBLE}]*({'|'.join(map(_spelled, PRIORITIES))})[\s{INVISIBLE}]*[\]］】]",
    re.IGNORECASE,
)


def quote(source: str, text: str) -> str:
    """The text between delimiters, unchanged but for look-alike delimiters and priority tags."""
    source = re.sub(r"[^\w .:-]", "_", source)
    text = PRIORITY_TAG.sub(r"(\1)", DELIMITER_START.sub("&lt;", text))
    return f'<{TAG} source="{source}">\n{text}\n</{TAG}>'
