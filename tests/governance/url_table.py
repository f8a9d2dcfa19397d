from governance.accounts.invitations import invite, new_link
from governance.accounts.tokens import issue_token
from tests.url_access import ADMINS, ANYONE, MEMBERS, Access

UNLISTED = ("account_", "mfa_", "socialaccount_", "openid_connect_")
"""django-allauth's pages, which the tests of signing in cover."""


def table(team):
    admin = team.actor("admin")
    colleague = {"pk": team.member("author", f"{team.tenant.slug}-colleague").pk}
    invitation, link = invite(actor=admin, role="author")
    _, setup_link = new_link("setup", role="admin")
    token = {"pk": issue_token(actor=admin, name="deploy", role="pipeline")[0].pk}
    return [
        Access("home", MEMBERS),
        Access("favicon", ANYONE),
        Access("healthz", ANYONE),
        Access("readyz", ANYONE),
        Access("schema", ANYONE),
        Access("api-docs", ANYONE),
        Access("setup", ANYONE, kwargs={"secret": setup_link.split("/")[-1]}, owned=False),
        Access("join", ANYONE, kwargs={"secret": link.split("/")[-1]}, owned=False),
        Access("switch-tenant", MEMBERS, "post", {"tenant_id": team.tenant.pk}),
        Access("members", MEMBERS),
        Access("member-role", ADMINS, "post", colleague, {"role": "viewer"}),
        Access("member-deactivate", ADMINS, "post", colleague, {"successor": admin.member_id}),
        Access("invite", ADMINS, "post", data={"role": "viewer"}),
        Access("invitation-revoke", ADMINS, "post", {"pk": invitation.pk}),
        Access("tokens", MEMBERS),
        Access("tokens", MEMBERS, "post", data={"name": "laptop", "role": "viewer"}),
        Access("token-revoke", ADMINS, "post", token),
        Access("audit", MEMBERS),
        Access("audit-export", MEMBERS),
        Access("admin:governance_job_changelist", MEMBERS),
        Access("api-members", MEMBERS),
        Access("api-member", ADMINS, "patch", colleague, {"role": "viewer"}),
        Access("api-member-deactivate", ADMINS, "post", colleague, {"successor": admin.member_id}),
        Access("api-tokens", MEMBERS),
        Access("api-tokens", MEMBERS, "post", data={"name": "laptop", "role": "viewer"}),
        Access("api-token", ADMINS, "delete", token),
        Access("api-audit", MEMBERS),
    ]
