"""Titles and keys for rules that came without any."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from governance.scanning.secrets import mask
from rules.formats.limits import MAX_KEY_CHARS
from rules.formats.tags import TAG

GLANCE = 400
"""How much of a text its name is drawn from."""
PHRASE_CHARS = 70
SLUG_BYTES = 32
KEY_WORDS = 4
UNDER = " › "

MARKUP = re.compile(
    r"""^\s*(?:[-*+•>]|\#+|\d+[.)]|!!!|```\w*|~~~\w*)(?:\s|$)
      | \{%.*?%\} | \{\#.*?\} | \[\^\w+\] | ^[\s|:=-]+$
      | ^[ \t]*<[\w-]+(?:\s[^<>]*)?> | </[\w-]+>""",
    re.VERBOSE | re.MULTILINE,
)
EMPHASIS = re.compile(r"[*`\[]|\](?:\([^()\s]*\))?")
FIRST_SENTENCE = re.compile(r".{12,}?(?:(?<!e\.g)(?<!i\.e)[.!?](?=\s)|[。！？])")
CUT_WORD = re.compile(r"[!-~]+$")
FILLER = {"a", "an", "and", "are", "as", "be", "for", "in", "is", "it", "of", "or", "that", "the"}
FILLER |= {"this", "to", "with", "you", "your"}


def phrase(text: str) -> str:
    """The opening words of a text, without markup."""
    # Masked before it is cut: a piece of a secret in a title or key would escape a later purge.
    text = mask(text)[:GLANCE]
    if tag := TAG.match(text):
        text = text[tag.end() :]
    words = " ".join(EMPHASIS.sub("", MARKUP.sub(" ", text)).split())
    if sentence := FIRST_SENTENCE.match(words):
        words = sentence[0]
    if len(words) > PHRASE_CHARS:
        return CUT_WORD.sub("", words[:PHRASE_CHARS]).rstrip(" ,;:") + "…"
    return words.strip(" .:。：#|")


def title(heading: str, opening: str) -> str:
    return UNDER.join(filter(None, (heading, opening))) or "Untitled"


def heading_of(title: str) -> str:
    return title.rpartition(UNDER)[0]


def key_stem(heading: str, opening: str) -> str:
    return ".".join(filter(None, (_slug(heading), _slug(opening)))) or "rule"


def stem_of(key: str) -> str:
    """A generated key less the number that tells it from its namesakes."""
    return re.sub(r"-\d+$", "", key)


def _slug(words: str) -> str:
    # A key outlives its text, so it takes no figures, which change, and no addresses.
    words = unicodedata.normalize("NFC", words.casefold())
    plain = (word for word in words.split() if not re.search(r"[\d@]", word))
    parts = re.split(r"[\s_/,，、：:-]+", " ".join(plain))
    kept = [word for part in parts if (word := re.sub(r"\W", "", part)) and word not in FILLER]
    del kept[KEY_WORDS:]
    while len(kept) > 1 and len("-".join(kept).encode()) > SLUG_BYTES:
        kept.pop()
    return "-".join(kept).encode()[:SLUG_BYTES].decode(errors="ignore")


class Keys:
    """Hands out keys that differ from each other and from those taken, even ignoring case."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = {key.casefold() for key in taken}
        self.repeats: Counter[str] = Counter()

    def claim(self, stem: str) -> str:
        key = stem
        while key.casefold() in self.taken:
            self.repeats[stem] += 1
            suffix = f"-{self.repeats[stem] + 1}"
            key = stem[: MAX_KEY_CHARS - len(suffix)] + suffix
        self.taken.add(key.casefold())
        return key
