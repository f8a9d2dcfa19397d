import json
import os
import subprocess
from datetime import UTC, datetime
from pathlib import Path
from threading import Event, Thread
from zipfile import ZipFile

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.apps import apps
from django.contrib.auth.models import User
from django.core.cache import cache
from django.core.management import CommandError, call_command
from django.db import connection

from governance.accounts.encryption import decrypt
from governance.alerts.models import Webhook
from governance.alerts.subscriptions import add_webhook
from governance.backups import archive
from governance.backups.restoring import restore
from governance.backups.saving import back_up
from governance.backups.secret_key import warn_of_another_key
from governance.models import AuditEvent, Job, Tenant
from memory.models import File
from tests.benchmarks.harness import CHARTER
from tests.memory.on_disk import b_tree_pages
from tests.memory.person import Person, every_table
from tests.workflow import add, edit

AWKWARD = {
    "handler": "a\\b\t%s '\" 用户 🚲",
    "arguments": {"none": None, "large": 2**62, "tenth": 0.1},
    "created_at": datetime(2020, 2, 29, 1, 2, 3, 456789, tzinfo=UTC),
}


def everything():
    """Every row, as the ORM reads it, less the restore's own audit events."""
    models = apps.get_models(include_auto_created=True)
    found = {model: list(model._base_manager.order_by("pk").values()) for model in models}
    found[AuditEvent] = [row for row in found[AuditEvent] if row["action"] != "backup.restored"]
    return found


def rewrite_manifest(file, change):
    with ZipFile(file) as backup:
        members = {name: backup.read(name) for name in backup.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(manifest)
    with ZipFile(file, "w") as backup:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            backup.writestr(name, content)


@pytest.fixture
def history(flow, alice, team):
    flow.ship(add("refunds"))
    flow.ship(edit("refunds", body="Refund within 30 days."))
    alice.put("profile.md", "Lives in Lyon.")
    alice.replace("profile.md", "Lyon", "Ghent")
    File.objects.update(vectors=bytes(range(256)))
    Job.objects.update(**AWKWARD)
    TOTP.activate(team.member("admin").user, generate_totp_secret())


def test_a_restore_brings_back_every_row_and_keeps_what_it_replaced(history, flow, file):
    bundle = flow.bundle()
    back_up(file)
    before = everything()
    flow.ship(add("later"))
    replaced = restore(file).replaced

    assert everything() == before
    assert flow.bundle() == bundle
    assert flow.ship(add("next"))["release"] == 3
    assert AuditEvent.objects.filter(action="backup.restored").count() == 1
    assert replaced.parent == file.parent
    with archive.reading(replaced) as aside:
        assert aside.manifest.tables["rules.release"].rows == 3


def test_under_a_new_key_erasures_hold_and_secrets_can_be_read(team, alice, file, settings):
    bob = Person(team, "bob")
    alice.put("profile.md", "Keeps a quokka.")
    bob.put("profile.md", "Lives in Ghent.")
    bob.put("topics/pets.md", "Keeps a wombat.")
    settings.ALLOW_INTERNAL_WEBHOOKS = True
    hook = {"url": "http://127.0.0.1/hook", "events": ["alert.raised"]}
    _, signing_secret = add_webhook(actor=team.actor("admin"), **hook)
    key = generate_totp_secret()
    TOTP.activate(team.member("admin").user, key)
    back_up(file)
    alice.erase()
    bob.delete("topics/pets.md")
    settings.SECRET_KEY = "a new folder's key"

    assert restore(file, discard=True).erasures == 2
    assert (settings.DATA_DIR / "secret-key").read_text() == "the first key"
    assert (alice.paths(), bob.paths()) == ([], ["profile.md"])
    assert alice.put("profile.md", "Keeps a quokka.").status_code == 409
    assert decrypt(Webhook.objects.get().secret) == signing_secret
    assert decrypt(Authenticator.objects.get().data["secret"]) == key
    held = every_table()
    if connection.vendor == "sqlite":
        assert b"Ghent" not in b_tree_pages()
        database = Path(connection.settings_dict["NAME"])
        held += repr([each.read_bytes() for each in database.parent.glob(f"{database.name}*")])
    assert "quokka" not in held
    assert "wombat" not in held
    assert list(file.parent.iterdir()) == [file]


def test_a_restore_that_fails_at_the_end_changes_nothing(alice, file, settings, monkeypatch):
    def lose_the_ledger():
        raise OSError("The store is away.")

    back_up(file)
    alice.put("profile.md", "Lives in Ghent.")
    before, settings.SECRET_KEY = everything(), "a second key"
    monkeypatch.setattr("memory.erasure.ledger.entries", lose_the_ledger)
    with pytest.raises(CommandError, match="store is away"):
        call_command("restore", str(file), "--discard")
    assert everything() == before
    assert (settings.DATA_DIR / "secret-key").read_text() == "a second key"


def test_an_earlier_releases_backup_is_migrated(team, file):
    def before_the_last_migration(manifest):
        manifest["migrations"].remove(["scheduling", "0001_initial"])
        del manifest["tables"]["scheduling.lastrun"]

    team.member("admin")
    back_up(file)
    rewrite_manifest(file, before_the_last_migration)
    assert "there are no records here" in call_command("restore", str(file), "--discard")
    call_command("migrate", check_unapplied=True)
    assert not apps.get_model("scheduling.LastRun").objects.exists()
    assert User.objects.get().username == "acme-admin"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest: manifest.update(format=2), "later release"),
        (lambda manifest: manifest["migrations"].append(["rules", "9999_next"]), "or later"),
        (lambda manifest: manifest["tables"]["auth.user"]["columns"].pop(), "does not match"),
    ],
)
def test_a_backup_that_this_release_cannot_read_is_refused(team, file, change, cause):
    back_up(file)
    rewrite_manifest(file, change)
    with pytest.raises(CommandError, match=cause):
        call_command("restore", str(file), "--discard")
    assert Tenant.objects.get() == team.tenant


def test_another_installation_or_a_wrong_key_is_refused(team, file, settings, monkeypatch):
    back_up(file)
    settings.SECRET_KEY = "a second key"
    with pytest.raises(CommandError, match="pass --discard"):
        call_command("restore", str(file))
    monkeypatch.setenv("CHARTER_SECRET_KEY", settings.SECRET_KEY)
    with pytest.raises(CommandError, match="CHARTER_SECRET_KEY is not the key"):
        call_command("restore", str(file), "--discard")


def test_another_django_projects_database_is_not_taken_for_an_empty_one(team, file, monkeypatch):
    back_up(file)
    with monkeypatch.context() as patch:
        patch.setattr(connection.introspection, "table_names", lambda: ["auth_user", "shop_cart"])
        with pytest.raises(CommandError, match="not Charter's, but has auth_user"):
            call_command("restore", str(file))


def test_a_node_with_another_key_is_warned(settings, caplog):
    cache.clear()
    for key, warnings in (("first", 0), ("first", 0), ("second", 1), ("first", 1)):
        settings.SECRET_KEY = key
        warn_of_another_key()
        assert caplog.text.count("CHARTER_SECRET_KEY") == warnings


def test_a_restore_beside_a_running_server_is_refused(team, file):
    connected, done = Event(), Event()

    def serve():
        Tenant.objects.count()
        connected.set()
        done.wait()
        connection.close()

    back_up(file)
    server = Thread(target=serve)
    server.start()
    connected.wait()
    try:
        with pytest.raises(CommandError, match="in use"):
            call_command("restore", str(file))
    finally:
        done.set()
        server.join()


@pytest.mark.skipif(not os.environ.get("DATABASE_URL"), reason="It needs PostgreSQL.")
def test_an_installation_moves_through_sqlite_into_postgresql(history, file, tmp_path):
    embedded = os.environ | {
        "CHARTER_DATA_DIR": str(tmp_path / "embedded"),
        "DATABASE_URL": "",
        "DJANGO_SETTINGS_MODULE": "governance.settings",
    }
    back_up(file)
    before = everything()
    for command in ("restore", "backup"):
        subprocess.run([CHARTER, command, file], env=embedded, check=True)
    call_command("flush", interactive=False)
    assert restore(file).replaced is None
    assert everything() == before
