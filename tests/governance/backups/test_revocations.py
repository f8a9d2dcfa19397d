from django.core.management import call_command

from governance.accounts.invitations import new_link
from governance.accounts.members import deactivate, set_role
from governance.accounts.tokens import issue_token, revoke_token
from governance.backups.saving import back_up
from governance.models import Invitation, Token
from rules.models import Prompt
from rules.releases.purge import purge_secret
from tests.team import Api
from tests.workflow import add


def test_access_that_was_taken_away_stays_away_and_the_rest_is_named(team, flow, file):
    flow.ship(add("door", "The door's word is swordfish."))
    admin, leaver, demoted = team.actor("admin"), team.member("admin", "lee"), team.member("author")
    (leaked, secret), (earlier, _) = (issue_token(actor=admin, name=n, role="admin") for n in "ab")
    personal, machine = team.api("admin", "lee"), team.api("pipeline", "lee")
    purge_secret(actor=admin, prompt=Prompt.objects.get(), secret="an earlier secret")
    revoke_token(earlier.pk, actor=admin)
    new_link("setup", role="admin")
    back_up(file)

    revoke_token(leaked.pk, actor=admin)
    deactivate(leaver.pk, team.member("author", "joined-later").pk, actor=admin)
    set_role(demoted.pk, "viewer", actor=admin)
    set_role(team.member("viewer").pk, "admin", actor=admin)
    purge_secret(actor=admin, prompt=Prompt.objects.get(), secret="swordfish")
    report = call_command("restore", str(file), "--discard")

    statuses = [api.get("prompts").status_code for api in (Api(secret), personal, machine)]
    assert statuses == [401, 401, 200]
    assert (team.member("author").role, team.member("viewer").role) == ("viewer", "viewer")
    assert not Invitation.objects.exists()
    assert "demotions applied again: 3." in report
    assert report.count("acme  secret.purged  'support'") == 1
    assert "WARNING" not in report


def test_a_token_is_revoked_though_the_records_cannot_be_written(team, tmp_path, caplog):
    (tmp_path / "records").touch()
    token, _ = issue_token(actor=team.actor("admin"), name="leaked", role="admin")
    revoke_token(token.pk, actor=team.actor("admin"))
    assert not Token.objects.live().exists()
    assert "on_commit" in caplog.text


def test_a_founder_stays_deactivated_though_their_successor_joined_later(team, file):
    founder, admin = team.member("admin", "founder"), team.actor("admin")
    back_up(file)
    deactivate(founder.pk, team.member("author", "joined-later").pk, actor=admin)
    assert "UNDONE" not in call_command("restore", str(file), "--discard")
    assert not team.member("admin", "founder").active


def test_a_record_left_empty_by_a_crash_does_not_stop_a_restore(team, file, tmp_path):
    admin = team.actor("admin")
    tokens = [issue_token(actor=admin, name=name, role="admin")[0] for name in "ab"]
    back_up(file)
    for token in tokens:
        revoke_token(token.pk, actor=admin)
    max(tmp_path.glob("records/revocations/*/*")).write_bytes(b"")
    call_command("restore", str(file), "--discard")
    assert Token.objects.live().get().name == "b"
