"""Findings that a repository has accepted, each with its reason."""

from pathlib import Path

from rules.formats import plain_yaml
from rules.formats.decoding import decode, read_bytes
from rules.formats.errors import FormatError, in_file

WAIVERS_FILE = Path(".charter-waivers.yaml")


def read_waivers(path: Path) -> dict[str, str]:
    """Reasons by finding id."""
    with in_file(path):
        waivers = plain_yaml.load(decode(read_bytes(path)))
        for finding, reason in waivers.items():
            if not (isinstance(reason, str) and reason.strip()):
                raise FormatError(f"The waiver has no reason. Write “{finding}: why it is fine”.")
    return waivers
