"""What `charter serve` does before it answers, in a process that then gives its memory back."""

import sys

from django.conf import settings
from django.core.management import CommandError, call_command

from governance.accounts.operator import setup_link
from governance.backups.secret_key import warn_of_another_key
from governance.celery import app
from governance.server.demo_tenant import run_demo


def prepare(*, demo: bool) -> None:
    # The demo's jobs run here, so that it is complete when the first page opens.
    app.conf.task_always_eager = True
    try:
        call_command("migrate", verbosity=0, skip_checks=True)
    except CommandError as error:
        sys.exit(str(error))
    warn_of_another_key()
    hints = run_demo() if demo else []
    print(f"\nCharter is starting at {settings.PUBLIC_URL}, with its data in {settings.DATA_DIR}")
    if hints:
        print("", *hints, sep="\n")
    if link := setup_link():
        print(f"\nSet up the first admin with this one-time link:\n\n  {link}")
    print(flush=True)
