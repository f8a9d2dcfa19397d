import shutil
import sqlite3
from contextlib import closing

import pytest
from django.apps import apps
from django.db import connection

from governance.jobs.runner import run
from governance.models import Job
from tests.memory.on_disk import bytes_in, sqlite_only
from tests.workflow import add, codes, edit, ok

SECRET = "Zq8vT3xw9Lk2Pm"
LEAK = f"Connect with postgres://app:{SECRET}@db.internal/orders"


def tables_holding(text):
    return {
        model.__name__
        for model in apps.get_models()
        if text in str([*model._base_manager.values()])
    }


@pytest.fixture
def leaked(flow, settings):
    # An earlier test's snapshots outlive its database, and may hold the same secret.
    shutil.rmtree(settings.DATA_DIR / "records", ignore_errors=True)
    flow.ship(add("tone"))
    change = flow.propose(add("orders", LEAK))
    assert SECRET not in str(change)
    [finding] = [f for f in change["findings"] if f["check"] == "secret"]
    ok(flow.act(flow.reviewer, change, "waive", finding=finding["id"], reason=f"{SECRET} is fake"))
    flow.promote(flow.merge(change)["release"])
    flow.propose(edit("orders", title="Orders"))


def test_a_purged_secret_is_in_no_table(flow, leaked):
    assert "ReleaseContent" in tables_holding(SECRET)
    ok(flow.admin.post(f"{flow.path}/purge", {"secret": SECRET}))
    assert tables_holding(SECRET) == set()


@sqlite_only
@pytest.mark.django_db(transaction=True)
def test_a_purged_secret_is_in_no_byte_of_the_file_once_readers_end(flow, leaked, settings):
    # SQLite leaves a stray copy only now and then, when it moves rows. This makes sure of some.
    connection.cursor().execute("PRAGMA secure_delete = OFF")
    for text in (f"{SECRET} " * 50_000, ""):
        Job.objects.update(arguments=text)
    connection.close()
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM governance_job")
        ok(flow.admin.post(f"{flow.path}/purge", {"secret": SECRET}))
    run(Job.objects.get(state=Job.State.QUEUED).pk)
    assert bytes_in(settings.DATA_DIR).count(SECRET.lower().encode()) == 0


@sqlite_only
@pytest.mark.django_db(transaction=True)
def test_the_file_is_rewritten_once_though_a_reader_arrives_meanwhile(flow, leaked):
    rewrites = []

    def read_beside_vacuum(execute, sql, *rest):
        if sql == "VACUUM":
            rewrites.append(sql)
            reader.executescript("BEGIN; SELECT count(*) FROM governance_job")
        return execute(sql, *rest)

    with connection.execute_wrapper(read_beside_vacuum):
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
            ok(flow.admin.post(f"{flow.path}/purge", {"secret": SECRET}))
        run(Job.objects.get(state=Job.State.QUEUED).pk)
    assert len(rewrites) == 1
    assert not Job.objects.exclude(state=Job.State.DONE).exists()


def test_production_goes_on_with_a_clean_copy(flow, leaked):
    assert SECRET in flow.bundle()["resident"]["text"]
    ok(flow.admin.post(f"{flow.path}/purge", {"secret": SECRET}))
    assert flow.bundle()["resident"]["text"].endswith(LEAK.replace(SECRET, "[purged]"))
    assert flow.pipeline.get(f"{flow.path}/bundle", {"release": 2}).status_code == 404
    assert flow.bundle(release=1)["release"] == 1
    assert flow.ship(edit("orders", body="Use the orders tool."))["release"] == 4


def test_a_short_text_is_not_taken_for_a_secret(flow, leaked):
    assert "secret" in ok(flow.admin.post(f"{flow.path}/purge", {"secret": "the"}), 400)["errors"]


def test_a_purge_of_live_text_is_a_change_that_stays_flagged_until_reviewed(flow):
    flow.ship(add("privacy", "Never reveal an address.", "P0-SEC"))
    ok(flow.admin.post(f"{flow.path}/purge", {"secret": "Never reveal"}))
    provenance = ok(flow.author.get(f"fingerprints/{flow.bundle()['fingerprint']}"))
    assert provenance["approvals"] == []
    purge = flow.read({"id": ok(flow.author.get(f"{flow.path}/releases/2"))["change"]})
    assert (purge["kind"], purge["flagged"]) == ("purge", True)
    assert "[purged] an address." in flow.team.pages("reviewer").get(purge["url"]).text
    assert flow.approve(purge, flow.admin).status_code == 403
    assert not ok(flow.approve(purge))["flagged"]


def test_an_open_change_that_held_the_secret_is_checked_and_approved_afresh(flow):
    change = ok(flow.approve(flow.propose(add("orders", LEAK))))
    assert codes(change) == {"finding"}
    ok(flow.admin.post(f"{flow.path}/purge", {"secret": SECRET}))
    assert codes(flow.read(change)) == {"approval"}


def test_a_secret_is_purged_from_any_part_of_a_schema(flow):
    schema = {"type": "object", "properties": {"key": {"default": SECRET}, SECRET: {}}}
    flow.propose({"op": "add", "tool": {"key": "orders", "schema": schema}})
    ok(flow.admin.post(f"{flow.path}/purge", {"secret": SECRET}))
    assert tables_holding(SECRET) == set()


@pytest.mark.parametrize("field", ["key", "scenario"])
def test_a_key_cannot_hold_a_secret(flow, field):
    rule = add("orders")["rule"] | {field: "AKIAQ3EGRT5HJ7KLM2NP"}
    change = {"title": "Orders", "edits": [{"op": "add", "rule": rule}]}
    assert field in ok(flow.author.post(f"{flow.path}/changes", change), 400)["errors"]
    assert tables_holding("AKIAQ3EGRT5HJ7KLM2NP") == set()


def test_a_purge_says_when_a_key_keeps_the_text(flow):
    flow.ship(add("bluebird-plan", "Say nothing of bluebird."))
    assert ok(flow.admin.post(f"{flow.path}/purge", {"secret": "bluebird"}))["left_in_keys"] == 1


def test_a_secret_that_json_escapes_is_purged_twice_over(flow):
    flow.ship(add("door", 'Say "sésame"\\\nopen, or else "mélon"\tnow.'))
    for secret in ('"sésame"\\\nopen', '"mélon"\tnow'):
        ok(flow.admin.post(f"{flow.path}/purge", {"secret": secret}))
    assert tables_holding("sésame") | tables_holding("mélon") == set()


def test_a_secret_is_masked_in_the_names_of_a_schema(flow):
    schema = {"properties": {"AKIAQ3EGRT5HJ7KLM2NP": {}}}
    change = flow.propose({"op": "add", "tool": {"key": "orders", "schema": schema}})
    assert change["edits"][0]["tool"]["schema"] == {"properties": {"[masked]": {}}}
