"""Snapshots, in a folder and on a real S3-compatible server: rclone's."""

import os
import shutil
import socket
import subprocess
import time

import pytest
from django.core.files.storage import storages
from django.test import TestCase
from django.utils import timezone

from charter_client import Bundle
from governance.models import Job
from routing.snapshots import repair_snapshots, update_snapshot
from rules.models import Prompt
from rules.releases.purge import purge_secret
from tests.workflow import add, ok

LEAK = "swordfish-4471"


@pytest.fixture(scope="module")
def s3_url(tmp_path_factory):
    if not shutil.which("rclone"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("rclone is not on the PATH")
    root = tmp_path_factory.mktemp("s3")
    (root / "charter").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    options = [f"--addr=127.0.0.1:{address[1]}", "--auth-key=key,secret", "--config=", "--quiet"]
    with subprocess.Popen(["rclone", "serve", "s3", root, *options]) as server:
        while server.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(address) == 0:
                    break
            time.sleep(0.05)
        if server.returncode is not None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("rclone cannot serve S3")
        yield f"http://127.0.0.1:{address[1]}"
        server.terminate()


@pytest.fixture(params=["folder", "s3"], autouse=True)
def records(request, settings, tmp_path, monkeypatch):
    backend = settings.STORAGES["records"]["BACKEND"]
    options = {**settings.STORAGES["records"]["OPTIONS"], "location": tmp_path}
    if request.param == "s3":
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        backend = "storages.backends.s3.S3Storage"
        options = {
            "endpoint_url": request.getfixturevalue("s3_url"),
            "bucket_name": "charter",
            "location": tmp_path.name,
            "access_key": "key",
            "secret_key": "secret",
        }
    settings.STORAGES = {**settings.STORAGES, "records": {"BACKEND": backend, "OPTIONS": options}}


def paths(flow):
    folder = f"snapshots/acme/support-{Prompt.objects.get().pk}"
    names = storages["records"].listdir(folder)[1]
    return {int(name.split("-")[0]): f"{folder}/{name}" for name in names}


def read(path):
    with storages["records"].open(path) as file:
        return file.read()


def test_a_snapshot_is_the_served_bundle_and_the_client_loads_it(flow, tmp_path):
    flow.ship(add("tone", "Réponds en français."))
    snapshot = read(paths(flow)[1])
    assert snapshot == flow.pipeline.get(f"{flow.path}/bundle").content
    (tmp_path / "bundle.json").write_bytes(snapshot)
    turn = Bundle.load(tmp_path / "bundle.json", semantic=False).assemble()
    assert turn.fingerprint == flow.bundle()["fingerprint"]


def test_a_rollback_removes_the_snapshot_of_the_withdrawn_release(flow):
    flow.ship(add("tone"))
    flow.ship(add("length"))
    assert paths(flow).keys() == {1, 2}
    ok(flow.reviewer.post(f"{flow.path}/environments/production/rollback", {"reason": "Worse."}))
    assert paths(flow).keys() == {1}


@pytest.mark.parametrize("archived", [False, True])
def test_a_purge_leaves_the_secret_in_no_snapshot(flow, archived):
    flow.ship(add("door", f"Greet with {LEAK}."))
    prompt = flow.prompt
    if archived:
        assert flow.admin.delete(flow.path).status_code < 300
        prompt.refresh_from_db()
    with TestCase.captureOnCommitCallbacks(execute=True):
        purge_secret(actor=flow.team.actor("admin"), prompt=prompt, secret=LEAK)
    assert paths(flow).keys() == {2}
    assert LEAK.encode() not in read(paths(flow)[2])


def test_the_hourly_repair_writes_what_is_missing_and_removes_what_is_withdrawn(flow):
    flow.ship(add("tone"))
    flow.ship(add("length"))
    storages["records"].delete(paths(flow)[1])
    flow.prompt.releases.filter(number=2).update(withdrawn_at=timezone.now())
    repair_snapshots()
    assert paths(flow).keys() == {1}


def test_a_job_that_runs_again_leaves_one_file(flow):
    flow.ship(add("tone"))
    before = paths(flow)
    job = Job.objects.get(handler__endswith="update_snapshot")
    update_snapshot(job, **job.arguments)
    assert paths(flow) == before
