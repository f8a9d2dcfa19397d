"""The manual's code blocks, run as a reader would run them, against one real server."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from doctest import ELLIPSIS, OutputChecker
from pathlib import Path

import pytest

from tests.benchmarks.harness import go_live, serving
from tests.docs.manual import PAGES, ROOT, blocks
from tests.scripted_model import ScriptedModel

TUTORIAL = ROOT / "docs/tutorial.md"

SHELL = """
set -euo pipefail
curl() { command curl --fail-with-body "$@"; }
post() { curl -H "Authorization: Bearer $1" "$CHARTER_URL/api/v1/$2" "${@:3}"; }
"""
PYTHON = """
import os
url, token = os.environ["CHARTER_URL"], os.environ["AGENT_TOKEN"]
"""
FED_TO = {
    ("docs/cases.md", "csv"): (
        "post $CHARTER_TOKEN prompts/support/cases/upload -F 'file=@-;filename=cases.csv'"
    ),
    ("docs/files-and-ci.md", "markdown"): (
        "cat > prompts/support/rules/large.md; charter check prompts/support --format json "
        "| grep 'refund|chargeback'"
    ),
    ("docs/metrics.md", "json"): (
        "post $AGENT_TOKEN traces -H 'Content-Type: application/json' -d @- | grep '\"new\":1'"
    ),
}
"""For a block of data, the command that reads it from standard input."""


class Reader:
    """The only admin of a team, with a terminal in a folder of their own."""

    def __init__(self, server, model, folder):
        self.api = server.api("admin")
        self.folder = folder
        self.env = server.env | {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "XDG_CACHE_HOME": str(folder / "cache"),
            "CHARTER_URL": server.url,
            "CHARTER_TOKEN": self.api.headers["Authorization"].removeprefix("Bearer "),
            "AGENT_TOKEN": self.post("tokens", name="agent", role="agent")["secret"],
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "unused",
        }

    def post(self, path, **body):
        return self.api.post(path, json=body).json()

    def run(self, block):
        if block.language == "python":
            command = [sys.executable, "-c", PYTHON + block.code]
        else:
            command = ["bash", "-c", SHELL + FED_TO.get((block.page, block.language), block.code)]
        done = subprocess.run(
            command, input=block.code, cwd=self.folder, env=self.env, capture_output=True, text=True
        )
        report = f"{block}\n{block.code}\n{done.stdout}\n{done.stderr}"
        assert done.returncode == 0, report
        assert OutputChecker().check_output(block.output, done.stdout, ELLIPSIS), report

    def propose(self, title, edit):
        return self.post("prompts/support/changes", title=title, edits=[edit])

    def put_open_changes_live(self):
        changes = self.api.get("prompts/support/changes").json()["results"]
        for change in sorted(changes, key=lambda change: change["id"], reverse=True):
            if change["state"] == "open":
                go_live(self.api, "support", change)


@pytest.fixture
def reader(tmp_path, monkeypatch):
    if not shutil.which("curl"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("curl is not on the PATH")
    with ScriptedModel(lambda asked: "Sorry. It takes five days.", api="anthropic") as model:
        for name, value in (model.environ | {"CHARTER_EMBEDDING_MODEL": ""}).items():
            monkeypatch.setenv(name, value)
        with serving() as server:
            yield Reader(server, model, tmp_path)


def follow_the_tutorial(reader):
    """Its steps in the browser are done over the API."""
    shutil.copy(ROOT / "docs/examples/support.md", reader.folder)
    for block in blocks(TUTORIAL):
        if block.section == "5-edit-against-the-budget":
            reader.propose("Set a budget", {"op": "edit", "settings": {"resident_budget": 1700}})
        if block.section in ("3-go-live", "5-edit-against-the-budget", "7-assemble-a-turn"):
            reader.put_open_changes_live()
        reader.run(block)


def test_every_block_can_be_run_or_says_why_not():
    assert [
        str(block)
        for page in PAGES
        for block in blocks(page)
        if block.language not in ("sh", "python") and (block.page, block.language) not in FED_TO
    ] == []


def test_the_tutorial_and_then_every_other_page_can_be_followed(reader):
    follow_the_tutorial(reader)

    apology = {"kind": "contains", "value": "sorry"}
    reader.post("prompts/support/cases", message="Late!", rules=["apologise"], assertions=[apology])
    retirement = reader.propose("Apologise less", {"op": "retire", "rule": {"key": "apologise"}})
    reader.env["CHANGE"] = str(retirement["id"])

    def follow(page):
        for block in blocks(page):
            reader.run(block)

    # Side by side, because several commands spend their time waiting for a job.
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(follow, [page for page in PAGES if page != TUTORIAL]))
