from datetime import timedelta
from functools import partial

import pytest
from django.urls import reverse
from django.utils import timezone

from governance.accounts.invitations import invite
from governance.accounts.members import deactivate, set_role
from governance.errors import ConflictError
from governance.models import AuditEvent, Invitation, Member
from governance.roles import Role
from governance.signals import member_deactivated
from tests.team import Team, at_once


def test_a_role_change_is_audited(team):
    author = team.member("author")
    reply = team.api("admin").patch(f"members/{author.pk}", {"role": "reviewer"})
    assert reply.json()["role"] == "reviewer"
    event = AuditEvent.objects.get(action="member.role_changed")
    assert (event.actor, event.target) == ("acme-admin", "acme-author")
    assert event.details == {"before": "author", "after": "reviewer"}


@pytest.mark.parametrize("body", [{}, {"role": "agent"}, {"role": None}, {"role": ["admin"]}])
def test_a_member_can_only_have_a_members_role(team, body):
    reply = team.api("admin").patch(f"members/{team.member('author').pk}", body)
    assert (reply.status_code, list(reply.json()["errors"])) == (400, ["role"])


@pytest.mark.parametrize("how", ["demoted", "deactivated"])
def test_a_former_admin_counts_as_admin_and_reviewer_for_seven_days(team, how):
    actor, former = team.actor("admin"), team.member("admin", "former")
    if how == "demoted":
        set_role(former.pk, "author", actor=actor)
    else:
        deactivate(former.pk, actor.member_id, actor=actor)
    assert former in Member.objects.lately(Role.REVIEWER)
    assert former in Member.objects.lately(Role.ADMIN)
    long_ago = timezone.now() - timedelta(days=8)
    Member.objects.filter(pk=former.pk).update(reviewer_until=long_ago, admin_until=long_ago)
    assert former not in Member.objects.lately(Role.REVIEWER)


def test_demoting_an_author_does_not_make_them_a_recent_reviewer(team):
    set_role(team.member("author").pk, "viewer", actor=team.actor("admin"))
    assert list(Member.objects.lately(Role.REVIEWER)) == [team.member("admin")]


def test_the_last_admin_cannot_leave(team, other_team):
    other_team.member("admin")
    api, admin = team.api("admin"), team.member("admin")
    successor = {"successor": team.member("author").pk}
    assert api.patch(f"members/{admin.pk}", {"role": "viewer"}).status_code == 409
    assert "last admin" in api.post(f"members/{admin.pk}/deactivate", successor).json()["detail"]


@pytest.mark.django_db(transaction=True)
def test_two_admins_cannot_demote_each_other_at_once():
    team = Team("acme")
    ana, ben = team.actor("admin", "ana"), team.actor("admin", "ben")

    def demote(actor, other):
        try:
            return set_role(other.member_id, "viewer", actor=actor).role
        except ConflictError:
            return "refused"

    outcomes = at_once([partial(demote, ana, ben), partial(demote, ben, ana)])
    assert sorted(outcomes) == ["refused", "viewer"]


def test_deactivation_hands_over_machine_tokens_and_ends_personal_access(team):
    leaver, successor = team.member("admin", "leaver"), team.member("author")
    personal, session = team.api("admin", "leaver"), team.pages("admin", "leaver")
    team.token("agent", "leaver")
    invite(actor=leaver.actor, role="admin")
    heard = []

    def listen(member, successor, **event):
        heard.append((member, successor))

    member_deactivated.connect(listen)
    url = reverse("member-deactivate", args=[leaver.pk])
    team.pages("admin").post(url, {"successor": successor.pk})
    member_deactivated.disconnect(listen)

    assert heard == [(leaver, successor)]
    assert [token.role for token in successor.tokens.live()] == ["agent"]
    assert not leaver.tokens.live().exists()
    assert not Invitation.objects.exists()
    assert personal.get("members").status_code == 401
    assert session.get("/", follow=True).status_code == 403


def test_the_successor_is_another_active_member_of_the_tenant(team, other_team):
    api, leaver, former = team.api("admin"), team.member("author"), team.member("viewer")
    deactivate(former.pk, leaver.pk, actor=team.actor("admin"))
    for successor in (leaver.pk, former.pk, other_team.member("admin").pk, 10**30):
        reply = api.post(f"members/{leaver.pk}/deactivate", {"successor": successor})
        assert list(reply.json()["errors"]) == ["successor"]


def test_a_person_in_two_tenants_switches_and_has_each_ones_role(team, other_team):
    pages = team.pages("admin", "ana")
    other_team.member("viewer", "ana")
    other_team.member("admin")
    assert "Invite someone" in pages.get(reverse("members")).text
    pages.post(reverse("switch-tenant", args=[other_team.tenant.pk]))
    shown = pages.get(reverse("members")).text
    assert "globex-admin" in shown
    assert "Invite someone" not in shown
