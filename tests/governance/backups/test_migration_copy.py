import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite is copied.")


def copies():
    database = Path(connection.settings_dict["NAME"])
    return list(database.parent.glob("*before-migration*"))


def test_the_copy_stays_after_a_failed_migration_and_goes_after_a_good_one(team, caplog):
    # Its table is still there, so applying it again fails.
    MigrationRecorder(connection).record_unapplied("scheduling", "0001_initial")
    with pytest.raises(CommandError, match="already exists"):
        call_command("migrate", verbosity=0, skip_checks=True)
    kept = copies()
    try:
        [copy] = kept
        assert str(copy) in caplog.text
        assert copy.stat().st_mode & 0o777 == 0o600
        with closing(sqlite3.connect(copy)) as database:
            assert database.execute("SELECT slug FROM governance_tenant").fetchall() == [("acme",)]
    finally:
        call_command("migrate", verbosity=0, skip_checks=True, fake_initial=True)
    assert copies() == []
