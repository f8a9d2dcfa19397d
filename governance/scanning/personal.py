"""Personal data in prose: card, bank and identity numbers, e-mail addresses and phone numbers."""

import re
from collections.abc import Callable, Iterator

from governance.scanning.spans import Span, merged

EMAIL = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@(?P<host>(?:[a-z0-9-]{1,63}\.){1,6}[a-z]{2,24})(?![\w-]|:\w)",
    re.IGNORECASE | re.ASCII,
)
RESERVED_HOST = re.compile(r"(?:^|\.)(?:example(?:\.\w+)?|test|invalid|localhost)$", re.IGNORECASE)
PHONE = re.compile(r"(?<![\d.a-zA-Z/=_-])(?:\+\d|\(?\d)[\d ().-]{7,20}\d(?![\da-zA-Z])")
NORTH_AMERICAN = re.compile(r"(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[.-]\d{4}")
PHONE_CUE = re.compile(r"phone|\btel\b|mobile|\bcall|whatsapp|电话|手机|電話", re.IGNORECASE)


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdecimal()]
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return total % 10 == 0


def _passes_mod_97(number: str) -> bool:
    compact = number.replace(" ", "")
    return int("".join(str(int(c, 36)) for c in compact[4:] + compact[:4])) % 97 == 1


def _passes_mod_11(number: str) -> bool:
    digits = [10 if c in "xX" else int(c) for c in reversed(number)]
    return sum(digit * 2**place for place, digit in enumerate(digits)) % 11 == 1


def _number(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\dA-Za-z_])(?<!\d[.-])(?P<number>{pattern})(?![\dA-Za-z_]|-\d)")


NUMBERS: list[tuple[str, re.Pattern[str], Callable[[str], bool]]] = [
    (
        "a card number",
        _number(r"[2-6２-６]\d{3}(?:(?:[ .\xa0\u3000-]?\d{4}){3}|[ \xa0-]?\d{6}[ \xa0-]?\d{4,5})"),
        _passes_luhn,
    ),
    (
        "a bank account number",
        _number(r"[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?[A-Z\d]{1,3})?"),
        _passes_mod_97,
    ),
    ("an identity number", _number(r"\d{6}(?:19|20)\d{9}[\dXx]"), _passes_mod_11),
    ("an identity number", _number(r"(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}"), bool),
    ("an identity number", _number(r"[A-CEGHJ-PR-TW-Z]{2}(?: ?\d\d){3} ?[A-D]"), bool),
    (
        "an identity number",
        re.compile(
            r"(?i:\bssn|social security|passport|national id|driver'?s licen[cs]e|aadhaar|护照"
            r"|\btax id|\bidentity card|\bdni|\bcpf)"
            r"(?i: number| no\.?|号码?)?(?: is|是)?[ :：#]{0,3}"
            r"(?P<number>[A-Z]{0,2}\d(?:[ .-]?\d){5,13})"
        ),
        bool,
    ),
]


def scan_numbers(text: str) -> list[Span]:
    """Card, bank account and identity numbers, with valid check digits where they have any."""
    if not re.search(r"\d\d", text):
        return []
    return merged(
        Span(*match.span("number"), kind)
        for kind, pattern, is_valid in NUMBERS
        for match in pattern.finditer(text)
        if is_valid(match["number"])
    )


def scan_personal_data(text: str) -> list[Span]:
    """The same numbers, and ways to reach a person."""
    return merged([*scan_numbers(text), *_emails(text), *_phones(text)])


def _emails(text: str) -> Iterator[Span]:
    for match in EMAIL.finditer(text) if "@" in text else ():
        if not RESERVED_HOST.search(match["host"]):
            yield Span(*match.span(), "an e-mail address")


def _phones(text: str) -> Iterator[Span]:
    for match in PHONE.finditer(text):
        number = match[0]
        if not 9 <= sum(map(str.isdecimal, number)) <= 15:
            continue
        introduced = PHONE_CUE.search(text, max(0, match.start() - 30), match.start())
        if introduced or NORTH_AMERICAN.fullmatch(number) or _is_international(number):
            yield Span(*match.span(), "a phone number")


def _is_international(number: str) -> bool:
    if not number.startswith("+"):
        return False
    import phonenumbers  # Late, as it takes longer to load than most prompts take to scan.

    try:
        return phonenumbers.is_possible_number(phonenumbers.parse(number))
    except phonenumbers.NumberParseException:
        return False
