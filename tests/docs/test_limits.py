import re

import pytest
from django.utils.module_loading import import_string

from tests.docs.manual import ROOT

ROWS = re.findall(r"^\|.*\| (.+) \| (.+) \|$", (ROOT / "docs/limits.md").read_text(), re.MULTILINE)
UNITS = {"": 1, "KB": 2**10, "MB": 2**20}
CONSTANTS = {
    "JSON nesting": "governance.api.parsers.MAX_NESTING",
    "Values in a JSON body": "governance.api.parsers.MAX_VALUES",
    "A prompt": "rules.formats.limits.MAX_RULES",
    "An imported file, or a file in a folder": "rules.formats.limits.MAX_BYTES",
    "An emergency rule": "rules.review.emergency.MAX_CHARS",
    "Message and variables, on the server": "routing.delivery.assemble.MAX_TEXT",
    "History and steps, on the server": "routing.delivery.assemble.MAX_MESSAGES",
    "Cases in a prompt": "rules.cases.shapes.MAX_CASES",
    "An upload": "rules.cases.uploads.reading.MAX_BYTES",
    "A run": "rules.evaluation.runs.MOST_CALLS",
    "A subject": "memory.store.MAX_SUBJECT_BYTES",
    "A file": "memory.admission.MAX_BYTES",
    "A batch": "routing.traces.reports.MAX_BATCH",
}


def numbers(text):
    found = re.findall(r"(\d[\d,]*) ?([KM]B)?", text)
    return {int(digits.replace(",", "")) * UNITS[unit] for digits, unit in found}


@pytest.mark.parametrize(("row", "constant"), CONSTANTS.items())
def test_a_stated_size_is_the_one_in_the_code(row, constant):
    assert import_string(constant) in numbers(dict(ROWS)[row])
