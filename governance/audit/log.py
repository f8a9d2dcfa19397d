from typing import Any

from governance.models import AuditEvent
from governance.roles import Actor
from governance.signals import audited


def record(actor: Actor, action: str, target: object, **details: Any) -> None:
    """Log a write, in its transaction. The log is never purged, so pass no rule or memory text."""
    _append(actor.tenant_id, action, target, details, actor=actor.name, token=actor.token_name)


def record_system(tenant_id: int, action: str, target: object, **details: Any) -> None:
    """Log what no member did: scheduled work, or a command on the server's host."""
    _append(tenant_id, action, target, details, actor="(system)")


def _append(tenant_id: int, action: str, target: object, details: dict, **who: str) -> None:
    event = AuditEvent.objects.create(
        tenant_id=tenant_id, action=action, target=str(target)[:250], details=details, **who
    )
    audited.send(AuditEvent, event=event)
