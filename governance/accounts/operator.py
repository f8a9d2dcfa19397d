"""What someone with a shell on the server's host can do: make tenants, members and a way in."""

from allauth.mfa.models import Authenticator
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import slugify

from governance.accounts.adapter import password_link
from governance.accounts.invitations import new_link, use_up
from governance.accounts.tokens import mint
from governance.audit.log import record_system
from governance.errors import ConflictError, InvalidError, NotFoundError
from governance.models import Invitation, Member, Tenant
from governance.roles import MACHINE_ROLES, Role, rank
from governance.validation import save_valid


def ensure_tenant(name: str) -> Tenant:
    name = " ".join(name.split())
    slug = slugify(name, allow_unicode=True)
    if not 0 < len(slug) <= 50 or len(name) > 100:
        raise InvalidError("A team's name needs 1 to 50 letters or digits.", field="team")
    tenant, created = Tenant.objects.get_or_create(slug=slug, defaults={"name": name})
    if created:
        record_system(tenant.pk, "tenant.created", tenant)
    return tenant


def ensure_member(tenant: Tenant, username: str, role: str) -> Member:
    """The member of that name. One who is new gets `role`, and a new user gets no password."""
    username = User.normalize_username(username.strip())
    user = User.objects.filter(username__iexact=username).first()
    if user is None:
        user = User(username=username, password=make_password(None))
        save_valid(user)
    member, created = Member.objects.get_or_create(
        tenant=tenant, user=user, defaults={"role": role}
    )
    if created:
        record_system(tenant.pk, "member.joined", member, role=role)
    return member


@transaction.atomic
def issue_host_token(tenant: str, username: str, role: str, name: str = "charter token") -> str:
    member_role = Role.VIEWER if role in MACHINE_ROLES else role
    member = ensure_member(ensure_tenant(tenant), username, member_role)
    if not member.active:
        raise ConflictError(f"{member} is deactivated in {member.tenant}.")
    if rank(member.role) < rank(member_role):
        raise ConflictError(
            f"{member}'s role in {member.tenant} is {member.role}, and a token cannot outrank "
            "its owner. Change the role on the Members page, or name another user."
        )
    token, secret = mint(owner=member, name=name, role=role)
    record_system(
        member.tenant_id, "token.issued", token, id=token.pk, role=role, owner=str(member)
    )
    return secret


@transaction.atomic
def recovery_link(username: str, *, remove_second_factor: bool = False) -> str:
    user = User.objects.filter(username__iexact=username.strip()).first()
    if user is None:
        raise NotFoundError(f"There is no user named {username}.")
    removed = remove_second_factor and Authenticator.objects.filter(user=user).delete()[0]
    for member in user.memberships.all():
        record_system(member.tenant_id, "member.password_link_issued", member)
        if removed:
            record_system(member.tenant_id, "member.second_factor_removed", member)
    return password_link(user)


def first_admin() -> Member | None:
    """The earliest admin who can sign in."""
    admins = Member.objects.active().filter(role=Role.ADMIN, tenant__is_demo=False)
    return admins.filter(user__in=_able_to_sign_in()).first()


def _able_to_sign_in() -> QuerySet[User]:
    return User.objects.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX, socialaccount=None)


@transaction.atomic
def setup_link() -> str | None:
    """A link that replaces any earlier one, for as long as no admin can sign in."""
    Invitation.objects.filter(tenant=None).delete()
    return None if first_admin() else new_link("setup", role=Role.ADMIN)[1]


@transaction.atomic
def set_up(invitation: Invitation, *, username: str, password: str, team: str) -> Member:
    """Make the first admin, and return the membership to start in: the demo's, if there is one.

    The link comes from the host, so it may claim a user and a tenant that `charter token` made.
    """
    use_up(invitation)
    if first_admin():
        # The link was printed, so it may linger in a log that many can read.
        raise ConflictError("Charter has an admin now. Ask them for an invitation.")
    tenant = ensure_tenant(team)
    if tenant.is_demo:
        raise InvalidError("The demo has that name. Choose another.", field="team")
    member = ensure_member(tenant, username, Role.ADMIN)
    if _able_to_sign_in().contains(member.user):
        raise InvalidError("That name is taken.", field="username")
    member.user.set_password(password)
    member.user.save()
    member.role, member.active = Role.ADMIN, True
    member.save()
    record_system(tenant.pk, "member.set_up", member, role=member.role)
    demo = Tenant.objects.filter(is_demo=True).first()
    return ensure_member(demo, username, Role.ADMIN) if demo else member
