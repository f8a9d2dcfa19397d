"""A prompt as a folder that is fit for git: a manifest, and a file per rule, scenario and tool."""

import hashlib
import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import TypeVar

from charter_client.catalogue import Catalogue, Rule, Scenario, Settings, Tool
from rules.formats import plain_yaml
from rules.formats.decoding import decode, read_bytes
from rules.formats.errors import FormatError, in_file
from rules.formats.layout import MANIFEST, SUFFIXES
from rules.formats.limits import MAX_RULES
from rules.formats.naming import Keys
from rules.formats.records import build
from rules.formats.rule_file import UNPLACED, read_rule, write_rule

MAX_STEM_BYTES = 120
WINDOWS_DEVICE = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)

Files = dict[str, bytes]
Keyed = TypeVar("Keyed", Rule, Scenario, Tool)


@dataclass(frozen=True, kw_only=True)
class Manifest:
    prompt: str
    release: int | None = None
    """0 if the prompt had none yet."""
    base: str | None = None
    """The fingerprint that the folder was exported at, from which a push is merged."""
    checksum: str | None = field(default=None, compare=False)
    """Of what was exported, so that the next export can tell whether anyone has edited it."""


@dataclass(frozen=True)
class Folder:
    manifest: Manifest
    catalogue: Catalogue
    places: Mapping[str, tuple[Path, int]] = field(default_factory=dict, compare=False)
    """The file and line at which each rule's text begins, by key."""


def write_folder(root: Path, folder: Folder) -> Path | None:
    """Make `root` hold this prompt. Files that `read_folder` would not read are left alone.

    If that overwrites edits, the result is the directory in which they were saved.
    """
    _refuse_foreign(root, folder.manifest.prompt)
    files = _contents(folder)
    try:
        held = {
            path.relative_to(root).as_posix(): path.read_bytes().replace(b"\r\n", b"\n")
            for part, suffix in SUFFIXES.items()
            for path in _files(root / part)
            if path.suffix.lower() == suffix
        }
        saved = _save_edits(root, held, files, folder.catalogue.settings)
        for name in held.keys() - files.keys():
            (root / name).unlink()
        for name, content in files.items():
            _write(root / name, content)
    except OSError as error:
        raise FormatError(f"Cannot write {error.filename}: {error.strerror}.") from error
    return saved


def read_folder(root: Path) -> Folder:
    if not (root / MANIFEST).is_file():
        raise FormatError(
            f"{root}: There is no {MANIFEST} here. Give a folder that `charter export` wrote."
        )
    manifest, settings = _read_manifest(root / MANIFEST)
    lines: dict[str, int] = {}

    def rule(content: str, key: str) -> Rule:
        record, lines[record.key] = read_rule(content, key)
        return record

    rules = _read_part(root, "rules", rule)
    catalogue = Catalogue(
        rules=_in_order(list(rules.values())),
        scenarios=tuple(_read_part(root, "scenarios", _scenario).values()),
        tools=tuple(_read_part(root, "tools", _tool).values()),
        settings=settings,
    )
    return Folder(manifest, catalogue, {r.key: (path, lines[r.key]) for path, r in rules.items()})


def _refuse_foreign(root: Path, prompt: str) -> None:
    if (root / MANIFEST).is_file():
        held = _read_manifest(root / MANIFEST)[0].prompt
        if held != prompt:
            raise FormatError(f"{root} holds the prompt {held}. Export to another folder.")
    elif taken := [part for part in SUFFIXES if _files(root / part)]:
        raise FormatError(
            f"{root / taken[0]} has files that Charter did not write. Export to another folder."
        )
    for part in SUFFIXES:
        if (root / part).is_symlink():
            raise FormatError(f"{root / part} is a link. Remove it, or export to another folder.")


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # Or a link would be written through.
    path.write_bytes(content)


def _save_edits(root: Path, held: Files, coming: Files, settings: Settings) -> Path | None:
    """Copy aside what an export will replace, if the folder is not as the last one left it."""
    if not (root / MANIFEST).is_file():
        return None
    manifest, held_settings = _read_manifest(root / MANIFEST)
    replaced = {name: content for name, content in held.items() if content != coming.get(name)}
    if held_settings != settings:
        replaced[MANIFEST] = (root / MANIFEST).read_bytes()
    if not replaced or manifest.checksum == _checksum(held, held_settings):
        return None
    saved = Path(mkdtemp(prefix=".replaced-", dir=root))
    for name, content in (replaced | {".gitignore": b"*\n"}).items():
        _write(saved / name, content)
    return saved


def _checksum(files: Files, settings: Settings) -> str:
    contents = repr(sorted(files.items())) + plain_yaml.dump(settings.to_data())
    return hashlib.sha256(contents.encode()).hexdigest()


def _contents(folder: Folder) -> Files:
    files = {name: text.encode() for name, text in _records(folder.catalogue)}
    settings = folder.catalogue.settings
    manifest = replace(folder.manifest, checksum=_checksum(files, settings))
    fields = {name: value for name, value in vars(manifest).items() if value is not None}
    # Last, so that an interrupted export never pairs old rules with the new base.
    return files | {MANIFEST: plain_yaml.dump(fields | {"settings": settings.to_data()}).encode()}


def _records(catalogue: Catalogue) -> Iterator[tuple[str, str]]:
    yield from _named("rules", catalogue.rules, write_rule)
    yield from _named("scenarios", catalogue.scenarios, lambda s: plain_yaml.dump(s.to_data()))
    yield from _named(
        "tools",
        catalogue.tools,
        lambda t: json.dumps(t.to_data(), ensure_ascii=False, indent=2) + "\n",
    )


def _named(
    part: str, records: tuple[Keyed, ...], write: Callable[[Keyed], str]
) -> Iterator[tuple[str, str]]:
    """File names that any system can hold, including those that ignore case."""
    stems = Keys()
    for record in sorted(records, key=lambda record: record.key):
        stem = re.sub(r"^\W|[^\w.-]", "_", unicodedata.normalize("NFC", record.key))
        stem = WINDOWS_DEVICE.sub(r"\1_", stem).encode()[:MAX_STEM_BYTES].decode(errors="ignore")
        yield f"{part}/{stems.claim(stem)}{SUFFIXES[part]}", write(record)


def _files(directory: Path) -> list[Path]:
    """All but hidden files and editors' backups."""
    depth = len(directory.parts)
    return sorted(
        path
        for path in directory.rglob("*[!~]")
        if path.is_file() and not any(name.startswith(".") for name in path.parts[depth:])
    )


def _read_manifest(path: Path) -> tuple[Manifest, Settings]:
    with in_file(path):
        fields = plain_yaml.load(decode(read_bytes(path)))
        settings = fields.pop("settings", None) or {}
        if not isinstance(settings, dict):
            raise FormatError("settings: Expected indented lines of the form “name: value”.")
        return build(Manifest, fields), build(Settings, settings)


def _read_part(root: Path, part: str, read: Callable[[str, str], Keyed]) -> dict[Path, Keyed]:
    """Each file's record, in order of key."""
    paths = _files(root / part)
    if len(paths) > MAX_RULES:
        raise FormatError(f"{root / part} has over {MAX_RULES:,} files. Divide the prompt.")
    found: dict[str, tuple[Path, Keyed]] = {}
    for path in paths:
        with in_file(path):
            if path.suffix.lower() != SUFFIXES[part]:
                raise FormatError(f"Files here end in {SUFFIXES[part]}. Rename it or move it out.")
            record = read(decode(read_bytes(path)), unicodedata.normalize("NFC", path.stem))
            if record.key in found:
                other = found[record.key][0]
                raise FormatError(f"The key {record.key} is also in {other}. Change one of them.")
        found[record.key] = path, record
    return dict(found[key] for key in sorted(found))


def _scenario(content: str, key: str) -> Scenario:
    if not (fields := plain_yaml.load(content)):
        raise FormatError("The file is empty. Fill it in, or delete it to retire the scenario.")
    return build(Scenario, {"key": key, **fields})


def _tool(content: str, key: str) -> Tool:
    try:
        fields = json.loads(content)
        json.dumps(fields, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise FormatError(f"The file is not valid JSON ({error}). Correct it.") from error
    if not isinstance(fields, dict):
        raise FormatError('Expected a JSON object such as {"description": "…", "schema": {…}}.')
    return build(Tool, {"key": key, **fields})


def _in_order(rules: list[Rule]) -> tuple[Rule, ...]:
    placed = sorted((r for r in rules if r.position != UNPLACED), key=lambda rule: rule.position)
    end = math.floor(placed[-1].position) + 1 if placed else 1
    unplaced = (rule for rule in rules if rule.position == UNPLACED)
    return (*placed, *(replace(rule, position=at) for at, rule in enumerate(unplaced, end)))
