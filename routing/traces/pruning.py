"""Forgetting old traces. The hourly totals stay, so the metrics do not change."""

from django.utils import timezone

from routing.traces.models import TALLIES_KEPT_FOR, TRACES_KEPT_FOR, Intake, Sender, Tally, Trace

STEP = 5_000


def prune() -> None:
    now = timezone.now()
    for prompt_id in list(Intake.objects.values_list("pk", flat=True)):
        old = Trace.objects.filter(prompt=prompt_id, at__lt=now - TRACES_KEPT_FOR)
        # In steps, because on SQLite one long DELETE would hold up every other write.
        while Trace.objects.filter(pk__in=old.values("pk")[:STEP]).delete()[0]:
            pass
    Tally.objects.filter(hour__lt=now - TALLIES_KEPT_FOR).delete()
    Sender.objects.filter(last_at__lt=now - TALLIES_KEPT_FOR).delete()
