"""The embedded server on a small tmpfs, mounted in a namespace of its own, which then fills."""

import errno
import subprocess
from pathlib import Path

import pytest

from tests.benchmarks.harness import eventually
from tests.faults.callers import PROMPT, Team
from tests.faults.stack import program
from tests.workflow import ANSWERS, add, ok

MOUNT = 'mount -t tmpfs -o size=32m tmpfs "$0" && echo mounted && read _'
FILES = "subjects/alice/files"


@pytest.fixture
def disk(stack):
    """The data folder, as it is reached from outside the namespace."""
    stack.data.mkdir()
    command = [program("unshare"), "--map-root-user", "--mount", "sh", "-c", MOUNT, stack.data]
    holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    stack.enter_context(holder)
    if not holder.stdout.readline():
        pytest.skip("It needs user namespaces.")
    stack.prefix = [
        program("nsenter"),
        f"--target={holder.pid}",
        "-U",
        "-m",
        "--preserve-credentials",
    ]
    return Path(f"/proc/{holder.pid}/root{stack.data}")


def test_a_full_disk_refuses_writes_serves_reads_and_recovers(stack, disk, tmp_path):
    team = Team(stack, stack.web())
    agent = team.agent
    team.ship(add("refunds"))
    ok(agent("PUT", f"{FILES}/profile.md", {"body": "Lives in Ghent."}), 201)
    bundle = agent.get(f"{PROMPT}/bundle")

    with pytest.raises(OSError, match=rf"Errno {errno.ENOSPC}"):
        (disk / "ballast").write_bytes(bytes(32 << 20))
    # The write-ahead log has room of its own for a while.
    saved = {"profile.md"}
    for number in range(2_000):
        path, body = f"topics/stop-{number}.md", f"Likes stop {number}. " * 200
        response = agent.once("PUT", f"{FILES}/{path}", {"body": body})
        if response.status_code != 201:
            break
        saved.add(path)
    assert (response.status_code, response.headers.get("Retry-After")) == (503, "5")

    change = {"title": "More", "answers": ANSWERS, "edits": [add("long", "Go on. " * 9_000)]}
    assert team.author.once("POST", f"{PROMPT}/changes", change).status_code == 503
    assert agent.once("DELETE", "subjects/alice").status_code == 503
    assert ok(agent.once("GET", f"{PROMPT}/bundle")) == bundle
    assert ok(agent.once("GET", "subjects/alice/context"))["profile"] == "Lives in Ghent."
    assert ok(agent.once("GET", "subjects/alice/search?q=Ghent"))["results"]
    refused = stack.charter("backup", stack.data / "backup.zip")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1), refused.stderr
    assert stack.charter("backup", tmp_path / "backup.zip").returncode == 0

    (disk / "ballast").unlink()
    assert {file["path"] for file in agent.listed(FILES)} == saved
    team.ship(add("returns"))
    eventually(lambda: len(list(disk.glob("records/snapshots/*/*/*.json"))) == 2)
    # The erasure that was refused must not have left an entry that spoils a restore.
    for entry in disk.glob("records/erasures/*"):
        assert entry.read_text()
