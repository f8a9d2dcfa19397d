"""Events that higher apps act on. Each is sent inside the transaction of its cause."""

from django.dispatch import Signal

member_deactivated = Signal()
"""With `actor`, `member` and `successor`, the member who takes over what they owned."""

audited = Signal()
"""With `event`, a new `AuditEvent`."""
