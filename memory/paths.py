"""The five file types, and the one spelling by which each file is found."""

import re
import unicodedata

from governance.errors import InvalidError

ALWAYS_LOADED = ("profile.md", "preferences.md")
FOLDERS = ("people", "areas", "topics")
"""Most specific first."""
MAX_NAME = 100
NAME = re.compile(rf"(?![. ])[^/\\<>\[\]]{{1,{MAX_NAME}}}(?<! )\.md")
LAYOUT = (
    "Memory has five kinds of file: profile.md (who the person is), preferences.md (how they like "
    "to be answered), areas/NAME.md (long-running projects), topics/NAME.md (recurring subjects) "
    f"and people/NAME.md (people they know). NAME has 1 to {MAX_NAME} characters, does not start "
    "with a dot, and holds none of / \\ < > [ ]."
)


def clean(path: str) -> str:
    """The path as it is stored: composed, and lower case but for the name."""
    folder, _, name = unicodedata.normalize("NFC", path).removeprefix("/").rpartition("/")
    if not folder and name.lower() in ALWAYS_LOADED:
        return name.lower()
    if folder.lower() in FOLDERS and NAME.fullmatch(name) and name.isprintable():
        return f"{folder.lower()}/{name}"
    raise InvalidError(LAYOUT, field="path")


def key(path: str) -> str:
    """Equal for paths that differ only in case or in Unicode form."""
    return unicodedata.normalize("NFC", path.removeprefix("/").casefold())


def folder(path: str) -> str:
    return path.rpartition("/")[0]


def title(path: str) -> str:
    return re.sub(r"[-_]+", " ", path.rpartition("/")[2].removesuffix(".md"))
