"""Amounts that an instruction asks for, such as `no more than three sentences`."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from rules.checks.language.verbs import VERBS
from rules.checks.language.vocabulary import stems

SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {
    **{word: value for value, word in enumerate(SMALL.split())},
    **{word: 10 * value for value, word in enumerate(TENS.split(), start=2)},
    "single": 1,
}
SPELLED = re.compile(
    rf"\b(?P<first>{'|'.join(NUMBER_WORDS)}|a(?= hundred| thousand))\b"
    rf"(?:[- ](?P<second>{'|'.join(SMALL.split()[1:10])})\b)?"
    r"(?: (?P<scale>hundred|thousand))?(?P<repeated> (?=\(\d+\)))?"
)
"""`Twenty-five`, `a hundred`. In `four (4)` it is `repeated` in digits."""
TIMES = re.compile(r"\b(?:(?<!at )once(?! [a-z]+ [a-z]+s\b| the| you)|(twice))\b")
SEVERAL = re.compile(r"\b(?:several|multiple)(?= (?:paragraph|sentence|page)s)")
A_WHILE = re.compile(r"\b(under|within|than) an? (?=(?:minute|hour|day|week|month|year|page)\b)")
NUMBER = r"\d{1,9}(?:,\d{3}){0,3}(?:\.\d{1,4})?"
AMOUNT = re.compile(
    rf"(?<![\w.:/#-])(?P<currency>[$€£¥])?\(?(?P<low>{NUMBER})\)?"
    rf"(?:(?: ?[-–] ?| to | and | or )[$€£¥]?(?P<high>{NUMBER}))?"
    r"(?P<rest>(?:%|\+?[ -][a-z][a-z -]{0,60})?)(?![\w/:])"
)
"""A figure or a range, and the words after it, among which is its unit."""
NUMBERED = re.compile(
    r"\b(?<!the )(?!(?:under|over|above|below|than|least|most|within|about|around|beyond|exceed"
    r"|between|and|for|with|after|before|every|the|first|last|top|just|max|min|from|until)\b"
    r"|\w*(?:ly|ing|ed|[^s]s|mum) )(?P<noun>[a-z]{3,}) #?\d+\b"
    r"(?![,.]\d|[%+–-]| (?:to|or|and) \d| (?:word|sentence|paragraph|character|line|time|percent"
    r"|second|minute|hour|day|week|month|year)s?\b)"
)
"""A noun and a number that names and does not count: `tier 2`, but not `under 2` or `2 days`."""
BEFORE_A_VERB = re.compile(r"(?:^|, |\b(?:always|never|not|must|should|shall|may|to|and|please) )$")
UNIT_END = re.compile(
    r"\b(?:of|in|on|for|to|or|and|at|per|with|that|which|from|long|each|as|by|is|are|when|about"
    r"|before|after|max\w*|min(?:imum)?|only|total|throughout|within|but)\b"
)
NAMED_UNIT = re.compile(r"\b(word|character|sentence|paragraph|line|page)[ -](?:count|limit)")
WORDS_PER = {
    "word": (1, 1),
    "charac": (1 / 10, 1 / 3),
    "senten": (3, 40),
    "line": (1, 30),
    "paragr": (20, 250),
    "page": (150, 700),
}
"""The fewest and the most words that one of each unit can fairly be taken to hold."""
SIZE_UNITS = {*WORDS_PER, *stems("stanza verse section bullet token slide chapter item")}
DAY = 86_400
SECONDS_PER = {"second": 1, "minut": 60, "hour": 3_600, "day": DAY, "week": 7 * DAY}
SECONDS_PER |= {"month": 30 * DAY, "year": 360 * DAY}

# The words before or after a figure that make it a bound.
FILL = r"(?: (?:of|is|be|a|an|about|around|approximately|total|length|word|count|limit))* $"
BELOW = re.compile(rf"\b(?:under|below|(?:less|fewer|shorter) than){FILL}")
ABOVE = re.compile(rf"\b(?:over|above|beyond|exceed\w*|(?:more|longer|greater) than){FILL}")
AT_MOST = re.compile(
    r"\b(?:at most|up to|within|max(?:imum)?|limit\w*|cap(?:ped)?|restrict\w*)\b[^\d,]*$"
)
AT_LEAST = re.compile(r"\b(?:at least|min(?:imum)?)\b[^\d,]*$")
ROUGHLY = re.compile(r"(?:\b(?:about|around|approximately|roughly|close to) |~)$")
OR_LESS = re.compile(r"\b(?:or (?:less|fewer|under|shorter)|at most|max(?:imum)?)\b")
OR_MORE = re.compile(r"^\+|\b(?:or (?:more|longer)|at least|minimum)\b")
DENIED = re.compile(r"\b(?:not?|never|avoid|without|cannot)\b")
LEEWAY = 0.15


@dataclass(frozen=True, slots=True)
class Quantity:
    unit: str
    low: float
    high: float
    stated: float
    """The figure itself, whatever bound it sets."""
    before: str
    """The words that lead up to it, which say what is being counted."""

    @property
    def is_size(self) -> bool:
        return self.unit in SIZE_UNITS

    def excludes(self, other: "Quantity") -> bool:
        """Whether no one amount can satisfy both."""
        if self.unit == other.unit:
            return self.high < other.low or other.high < self.low
        if {self.unit, other.unit} == {"senten", "paragr"}:
            sentences, paragraphs = (self, other) if self.unit == "senten" else (other, self)
            return sentences.high < paragraphs.low or sentences.low > 10 * paragraphs.high
        if self.unit in WORDS_PER and other.unit in WORDS_PER:
            (least, most), (other_least, other_most) = WORDS_PER[self.unit], WORDS_PER[other.unit]
            return (
                self.high * most < other.low * other_least
                or other.high * other_most < self.low * least
            )
        return False


def numbered(text: str) -> frozenset[str]:
    """What it names by number: `tier 2`, but not `always cite 2`."""
    if not re.search(r"\d", text):
        return frozenset()
    return frozenset(
        match[0]
        for match in NUMBERED.finditer(text)
        if match["noun"] not in VERBS or not BEFORE_A_VERB.search(text, 0, match.start())
    )


def quantities(clause: str) -> Iterator[Quantity]:
    text = _with_figures(clause)
    for match in AMOUNT.finditer(text):
        before, rest = text[: match.start()], match["rest"]
        if not (unit := match["currency"] or _unit(before, rest, match["high"] or match["low"])):
            continue
        stated = float(match["low"].replace(",", ""))
        if match["high"]:
            low, high = stated, float(match["high"].replace(",", ""))
        elif bounds := _bounds(stated, before, rest):
            low, high = bounds
        else:
            continue
        scale = SECONDS_PER.get(unit, 1)
        unit = "second" if unit in SECONDS_PER else unit
        yield Quantity(unit, low * scale, high * scale, stated * scale, before)


def _with_figures(clause: str) -> str:
    """The clause with every amount in digits, and without the numbers that are names."""
    text = clause
    for name in numbered(clause):
        text = re.sub(rf"\b{name}\b", name.split()[0], text)
    text = SPELLED.sub(_in_digits, SEVERAL.sub("at least 2", text))
    text = TIMES.sub(lambda match: "2 times" if match[1] else "1 times", text)
    return A_WHILE.sub(r"\1 1 ", text)


def _in_digits(match: re.Match[str]) -> str:
    if match["repeated"]:
        return ""
    value = NUMBER_WORDS.get(match["first"], 1) + NUMBER_WORDS.get(match["second"], 0)
    return str(value * {"hundred": 100, "thousand": 1_000}.get(match["scale"], 1))


def _unit(before: str, rest: str, figure: str) -> str:
    if rest == "%":
        return rest
    noun = UNIT_END.split(rest, maxsplit=1)[0].replace("-", " ").split()[:3]
    if {"old", "olds"} & {*noun}:
        return "age"
    for stem in stems(" ".join(noun)):
        if stem in SIZE_UNITS or stem in SECONDS_PER:
            return stem
    counted = [word for word in noun if word.endswith("s")] or (noun[-1:] if figure == "1" else [])
    if found := stems(counted[0] if counted else ""):
        return "time" if found[0] in ("place", "occas", "instan") else found[0]
    named = NAMED_UNIT.search(before)
    return stems(named[1])[0] if named else ""


def _bounds(value: float, before: str, rest: str) -> tuple[float, float] | None:
    denied = DENIED.search(before)
    if BELOW.search(before):
        return (value, math.inf) if denied else (0, math.nextafter(value, 0))
    if ABOVE.search(before):
        return (0, value) if denied else (math.nextafter(value, math.inf), math.inf)
    if AT_LEAST.search(before) or OR_MORE.search(rest):
        return value, math.inf
    if AT_MOST.search(before) or OR_LESS.search(rest):
        return 0, value
    if denied:
        return None
    if ROUGHLY.search(before):
        return value * (1 - LEEWAY), value * (1 + LEEWAY)
    return value, value
