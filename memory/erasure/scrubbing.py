"""Clearing deleted text out of SQLite's write-ahead log, where it stays until that is truncated."""

from governance.backups.database import truncate_log
from memory.models import Subject


def scrub_if_due() -> None:
    due = list(Subject.objects.filter(scrub_due=True).values_list("pk", "erased_through"))
    if due and truncate_log():
        for pk, erased_through in due:
            # A subject that had more erased in the meantime stays due.
            Subject.objects.filter(pk=pk, erased_through=erased_through).update(scrub_due=False)
