import errno
import json
import random
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command

from governance.backups import archive, rows
from governance.backups.saving import back_up
from governance.errors import InvalidError
from governance.models import Tenant
from tests.team import at_once


def test_a_backup_is_private_and_holds_every_model_but_ways_in(team, file):
    call_command("backup", str(file))
    assert file.stat().st_mode & 0o777 == 0o600
    with ZipFile(file) as backup:
        tables = json.loads(backup.read("manifest.json"))["tables"]
    models = {model._meta.label_lower for model in apps.get_models(include_auto_created=True)}
    assert models - set(tables) == {"sessions.session", "governance.invitation"}


def test_writes_go_on_during_a_backup_and_stay_out_of_it(team, file, monkeypatch):
    dump = rows.dump

    def dump_beside_a_write(model):
        at_once([lambda: Tenant.objects.create(slug=model._meta.db_table[:40], name="Later")])
        return dump(model) if model.__name__ == "Tenant" else []

    monkeypatch.setattr(rows, "dump", dump_beside_a_write)
    assert back_up(file).tables["governance.tenant"].rows == 1
    assert Tenant.objects.count() > 1


def test_a_failed_backup_leaves_the_earlier_one_and_nothing_else(team, file, monkeypatch):
    def run_out_of_room(model):
        raise OSError(errno.ENOSPC, "No space left on device")

    back_up(file)
    earlier = file.read_bytes()
    monkeypatch.setattr(rows, "dump", run_out_of_room)
    with pytest.raises(CommandError, match="No space left"):
        call_command("backup", str(file))
    assert [each.read_bytes() for each in file.parent.iterdir()] == [earlier]


def test_a_backup_never_replaces_another_kind_of_file(team, file):
    file.write_text("My notes")
    for taken in (file, file.parent):
        with pytest.raises(CommandError, match="is not a backup"):
            call_command("backup", str(taken))
    assert file.read_text() == "My notes"


def test_a_key_that_the_operator_set_stays_out_of_the_backup(team, file, settings, monkeypatch):
    monkeypatch.setenv("CHARTER_SECRET_KEY", settings.SECRET_KEY)
    back_up(file)
    with ZipFile(file) as backup:
        assert not any(b"the first key" in backup.read(name) for name in backup.namelist())


def test_a_cut_or_a_changed_byte_is_refused_or_changes_nothing(alice, file):
    def content():
        with archive.reading(file) as backup:
            tables = [list(backup.rows(label)) for label in backup.manifest.tables]
            return backup.manifest, backup.secret_key, tables

    alice.put("profile.md", "Lives in Ghent.")
    back_up(file)
    whole, expected, chance = file.read_bytes(), content(), random.Random(1)
    for length in (0, 3, len(whole) // 2, len(whole) - 1):
        file.write_bytes(whole[:length])
        with pytest.raises(InvalidError, match="cut short"):
            content()
    refused = 0
    for place in chance.sample(range(len(whole)), 150):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :])
        try:
            assert content() == expected
        except InvalidError:
            refused += 1
    assert refused > 50
