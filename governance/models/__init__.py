from governance.models.audit import AuditEvent
from governance.models.invitations import Invitation
from governance.models.jobs import Job
from governance.models.tenants import Member, Tenant
from governance.models.tokens import Token

__all__ = ["AuditEvent", "Invitation", "Job", "Member", "Tenant", "Token"]
