"""The language of a message, when it can be told."""

import re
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
SURE = 0.7
SAMPLE_CHARS = 400
NOT_PROSE = re.compile(r"```.*?(?:```|$)|`[^`]*`|https?://\S+|\d+", re.DOTALL)
UKRAINIAN_LETTER = re.compile("[їєґі]", re.IGNORECASE)
RUSSIAN_LETTER = re.compile("[ыэъё]", re.IGNORECASE)


@cache
def identifier() -> "LanguageIdentifier":
    """The model, cut down to `NAMES`: rare languages cost memory and steal short messages."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    full = LanguageIdentifier.from_model_file(MODEL_FILE)
    full.set_languages(NAMES)
    return LanguageIdentifier(
        full.nb_ptc.astype("float32", order="C"),
        full.nb_pc,
        full.nb_classes,
        full.tk_nextmove,
        full.tk_output,
        norm_probs=True,
        tk_row=full.tk_row,
    )


def _prose(message: str) -> str:
    return NOT_PROSE.sub(" ", message[: SAMPLE_CHARS * 10]).strip()[:SAMPLE_CHARS]


def detect_language(message: str) -> str | None:
    """An ISO 639-1 code, or None when unsure."""
    if not (prose := _prose(message)):
        return None
    language, confidence = identifier().classify(prose)
    if language in ("ru", "uk", "bg"):
        ukrainian, russian = UKRAINIAN_LETTER.search(prose), RUSSIAN_LETTER.search(prose)
        if ukrainian and not russian:
            return "uk"
        if russian and not ukrainian and language != "bg":
            return "ru"
    return language if confidence >= SURE else None


def likeliest_language(message: str, among: Collection[str]) -> str | None:
    """The best guess out of a few, for when something must be chosen."""
    ranked = identifier().rank(_prose(message))
    if ranked[0][1] < 2 / len(NAMES):
        return None
    return next((language for language, _ in ranked if language in among), None)
