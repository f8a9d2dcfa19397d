import signal
import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from governance.server.address import publish, require_free, resolve
from governance.server.background import background_work
from governance.server.web import serve_web


class Command(BaseCommand):
    help = "Migrate, then run the web server, a worker and the scheduler."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument("--workers", type=int, default=1, help="web processes; default: 1")
        parser.add_argument("--demo", action="store_true", help="add an example tenant")
        parser.add_argument("--web-only", action="store_true", help="leave jobs to other nodes")

    def handle(
        self, *, host: str, port: int, workers: int, demo: bool, web_only: bool, **options: Any
    ) -> None:
        address = resolve(host)
        if demo and not address.is_loopback:
            raise CommandError("--demo serves this machine only: its --host must be loopback.")
        if workers < 1:
            raise CommandError("--workers must be 1 or more.")
        require_free(address, port)
        publish(host, port, everywhere=address.is_unspecified)
        for stop_signal in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop_signal, lambda *_: sys.exit())

        with background_work(demo=demo, web_only=web_only) as prepared:
            serve_web(str(address), port, workers, prepared)
