"""The language of a message, when it can be told."""

import re
import threading
from collections.abc import Collection
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

NAMES = {
    "ar": "Arabic", "bg": "Bulgarian", "bn": "Bengali", "ca": "Catalan", "cs": "Czech",
    "da": "Danish", "de": "German", "el": "Greek", "en": "English", "es": "Spanish",
    "fa": "Persian", "fi": "Finnish", "fr": "French", "he": "Hebrew", "hi": "Hindi",
    "hr": "Croatian", "hu": "Hungarian", "id": "Indonesian", "it": "Italian", "ja": "Japanese",
    "ko": "Korean", "nl": "Dutch", "no": "Norwegian", "pl": "Polish", "pt": "Portuguese",
    "ro": "Romanian", "ru": "Russian", "sk": "Slovak", "sr": "Serbian", "sv": "Swedish",
    "sw": "Swahili", "ta": "Tamil", "th": "Thai", "tl": "Tagalog", "tr": "Turkish",
    "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip
NEIGHBOURS = ("be", "mk", "mr", "ne")
"""Known only so that they are not taken for Ukrainian, Serbian or Hindi."""
SURE = 3.5
"""How many times likelier than the next language the first must be."""
LEAST_CHANCE = 2 / len(NAMES)
SAMPLE_CHARS = 400
NOT_PROSE = re.compile(r"```.*?(?:```|$)|`[^`]*`|https?://\S+|\d+", re.DOTALL)
CAPITALISED = re.compile(r"\b[A-ZÀ-ÞЀ-ЯҐ][a-zß-ɏа-џґḀ-ỿ]+")
CYRILLIC = frozenset(map(chr, range(0x430, 0x500)))
SHARED_LETTERS = "абвгдежзклмнопрстуфхцчш"
OWN_LETTERS = {
    "be": "ёійўыьэюя",
    "bg": "ийщъьюя",
    "mk": "иѓѕјљњќџ",
    "ru": "ёийщъыьэюя",
    "sr": "иђјљњћџ",
    "uk": "ґєиіїйщьюя",
}
EVERYDAY_WORDS = {
    "ru": re.compile(
        r"(?i)\b(?:что|это|как|где|когда|почему|сколько|мне|меня|мой|могу|можно|нужно|нет|есть"
        r"|если|привет|здравствуйте|спасибо|пожалуйста)\b"
    ),
    "uk": re.compile(r"(?i)\b(?:що|це|як|де|чи|чому|можу|треба|дуже|якщо|дякую|будь ласка)\b"),
}
"""Short Cyrillic texts look alike to the model, so one of these confirms its first guess."""

_loading = threading.Lock()


def identifier() -> "LanguageIdentifier":
    # `cache` alone would let each of a server's first turns load a copy of its own.
    with _loading:
        return _load()


@cache
def _load() -> "LanguageIdentifier":
    """The model without its rare languages, which cost memory and steal short messages."""
    from charter_client.language_tables import load_identifier  # It imports NumPy.

    return load_identifier([*NAMES, *NEIGHBOURS])


def _prose(message: str) -> str:
    return NOT_PROSE.sub(" ", message[: SAMPLE_CHARS * 10]).strip()[:SAMPLE_CHARS]


def detect_language(message: str) -> str | None:
    """An ISO 639-1 code, or None when unsure."""
    prose = _prose(message)
    # A name or an address says nothing of its writer's language, so the rest has to agree.
    rest = CAPITALISED.sub("", prose)
    if not any(map(str.isalpha, rest)):
        return None
    (language, chance), (_, next_chance), *_ = _ranked(prose)
    everyday = EVERYDAY_WORDS.get(language)
    confirmed = everyday and everyday.search(prose) and not re.search("[a-z]", rest)
    if language not in NAMES or not (confirmed or chance >= max(SURE * next_chance, LEAST_CHANCE)):
        return None
    if CAPITALISED.search(prose, 1):
        opening = CAPITALISED.match(prose)
        if _ranked((opening[0] if opening else "") + rest)[0][0] != language:
            return None
    return language


def likeliest_language(message: str, among: Collection[str]) -> str | None:
    """The best guess out of a few, for when something must be chosen."""
    ranked = _ranked(_prose(message))
    if ranked[0][1] < LEAST_CHANCE:
        return None
    return next((language for language, _ in ranked if language in among), None)


def _ranked(text: str) -> list[tuple[str, float]]:
    """Likeliest first. In a short text, a letter that an alphabet lacks outweighs the model."""
    ranked = identifier().rank(text)
    letters = CYRILLIC.intersection(text.lower()).difference(SHARED_LETTERS)
    impossible = {code for code, own in OWN_LETTERS.items() if not letters.issubset(own)}
    return [entry for entry in ranked if entry[0] not in impossible]
