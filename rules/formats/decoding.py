"""The one place where a file's bytes become text."""

import codecs
from pathlib import Path

from rules.formats.errors import FormatError
from rules.formats.limits import MAX_BYTES

SAVE_AS_TEXT = "Save or paste its text as plain text or Markdown in UTF-8."
NOT_TEXT = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a Word document (.docx) or another zip archive",
    b"\xd0\xcf\x11\xe0": "an old Word document (.doc)",
    b"{\\rtf": "rich text (.rtf)",
    codecs.BOM_UTF16_LE: "UTF-16, not UTF-8",
    codecs.BOM_UTF16_BE: "UTF-16, not UTF-8",
}


def read_bytes(path: Path) -> bytes:
    """At most one byte more than `decode` accepts, so that a huge file is refused at once."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise FormatError(f"{error.strerror}. Check the path and its permissions.") from error


def decode(data: bytes) -> str:
    """The text less its BOM, with LF line ends."""
    if len(data) > MAX_BYTES:
        raise FormatError(
            f"The file is larger than {MAX_BYTES // 2**20} MB. Divide it into several prompts."
        )
    for signature, kind in NOT_TEXT.items():
        if data.startswith(signature):
            raise FormatError(f"The file is {kind}. {SAVE_AS_TEXT}")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FormatError(
            f"The file is not UTF-8: line {line} has the byte 0x{error.object[error.start]:02X}. "
            "Save it again with the encoding UTF-8."
        ) from error
    return clean(text)


def clean(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FormatError(
            f"Line {line} has a NUL byte, so the file is binary or UTF-16. {SAVE_AS_TEXT}"
        )
    return text
