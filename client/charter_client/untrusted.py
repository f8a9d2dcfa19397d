"""Delimits data, so that it can neither close its block nor pass for a tagged rule."""

import re

from charter_client.catalogue import PRIORITIES

TAG = "untrusted-data"
INVISIBLE = r"\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
DASH = r"[-_ \u2010-\u2015\u2212\uff0d]"


def _spelled(word: str) -> str:
    """A pattern for the word and its look-alikes."""
    letters = f"[{INVISIBLE}]*".join(DASH if letter == "-" else letter for letter in word)
    # In small letters, the tags with no dash are common in code: `handlers[ext]`.
    return f"(?i:{letters})" if "-" in word else letters


DELIMITER_START = re.compile(rf"[<＜](?=[\s/／{INVISIBLE}]*{_spelled(TAG)})")
PRIORITY_TAG = re.compile(
    rf"[\[［【][\s{INVISIBLE}]*({'|'.join(map(_spelled, PRIORITIES))})[\s{INVISIBLE}]*[\]］】]"
)


def quote(source: str, text: str) -> str:
    """The text between delimiters, unchanged but for look-alike delimiters and priority tags."""
    source = re.sub(r"[^\w .:-]", "_", source)
    text = PRIORITY_TAG.sub(r"(\1)", DELIMITER_START.sub("&lt;", text))
    return f'<{TAG} source="{source}">\n{text}\n</{TAG}>'
