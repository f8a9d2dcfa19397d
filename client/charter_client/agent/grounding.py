"""Finds the numbers and URLs of an answer that no source gave."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

URL = re.compile(r"https?://[^\s<>\"'`\]]+")
URL_PUNCTUATION = ".,;:!?)*_。、）"
NUMBER = re.compile(
    r"(?<![A-Za-z\d])(\d{1,3}(?:[ \u00a0\u202f]\d{3}){1,6}(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*)( ?%)?"
)
LIST_MARK = re.compile(r"^[ \t]*\d{1,2}[.)] ", re.MULTILINE)
NOTATIONS = (
    (re.compile(r"(?:\d+|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?"), {ord(","): None}),
    (re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?"), {ord("."): None, ord(","): "."}),
)
"""1,234.5 and 1.234,5, each with the change that makes it a plain decimal."""


def ungrounded(answer: str, sources: Iterable[object]) -> list[str]:
    """The answer's URLs and numbers, as written, that are in none of the sources.

    A number may be rounded, grouped in either notation, or given as a percentage. Signs and units
    are not compared, and a sum that the model worked out is reported like any other new number.
    """
    leaves = [leaf for source in sources for leaf in _leaves(source)]
    texts = [leaf for leaf in leaves if isinstance(leaf, str)]
    urls = {url for text in texts for url in _urls(text)}
    numbers = {abs(Decimal(str(n))) for n in leaves if not isinstance(n, str)}
    for text in texts:
        for written, _ in NUMBER.findall(text):
            numbers.update(*map(_readings, (written, *written.split())))
    known = sorted(number for number in numbers if number.is_finite())

    missing = [url for url in _urls(answer) if url not in urls]
    for written, percent in NUMBER.findall(LIST_MARK.sub("", URL.sub(" ", answer))):
        readings = _readings(written)
        readings += [reading.scaleb(-2) for reading in readings if percent]
        found = any(reading in numbers or _rounds_to(known, reading) for reading in readings)
        # A version or a dotted date is not a quantity, so it has to be there as written.
        if not (found or (not readings and any(written in text for text in texts))):
            missing.append(written + percent)
    return list(dict.fromkeys(missing))


def _leaves(value: object) -> Iterator[str | int | float | Decimal]:
    if isinstance(value, Mapping):
        for pair in value.items():
            yield from _leaves(pair)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item)
    elif isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        yield value
    else:
        yield str(value)


def _urls(text: str) -> list[str]:
    return [url.rstrip(URL_PUNCTUATION + "/") for url in URL.findall(text)]


def _readings(written: str) -> list[Decimal]:
    digits = "".join(written.split())
    return [Decimal(digits.translate(plain)) for form, plain in NOTATIONS if form.fullmatch(digits)]


def _rounds_to(known: list[Decimal], number: Decimal) -> bool:
    half_unit = Decimal(5).scaleb(int(number.as_tuple().exponent) - 1)
    nearest = bisect_left(known, number - half_unit)
    return nearest < len(known) and known[nearest] <= number + half_unit
