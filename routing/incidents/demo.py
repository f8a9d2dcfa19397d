from django.utils import timezone

from governance.demo import Demo
from routing.incidents.incidents import open_incident
from rules.demo.history import SLUG
from rules.models import Prompt


def build(demo: Demo) -> None:
    """It stays open: closing it would put an invented time on the dashboard."""
    open_incident(
        actor=demo.author,
        prompt=Prompt.objects.find(demo.author, slug=SLUG),
        title="Example: a rider who asked for a helmet was sent to a shop",
        at=timezone.now(),
    )
