"""The embedded broker: kombu's queue in a SQLite file of its own."""

import sqlite3
from contextlib import closing

from django.conf import settings

from governance.celery import app

POLL_SECONDS = 0.1


def create_broker() -> None:
    """Make the file and its tables once, so that processes do not race to."""
    if not settings.REDIS_URL and not settings.BROKER_FILE.exists():
        _execute("PRAGMA journal_mode=WAL")
        with app.connection_for_write() as connection:
            connection.default_channel.queue_declare(app.conf.task_default_queue)


def poll_quickly() -> None:
    if not settings.REDIS_URL:
        from kombu.transport.sqlalchemy import Transport

        # As a transport option it would be passed on to SQLAlchemy, which refuses it.
        Transport.polling_interval = POLL_SECONDS


def prune_broker() -> None:
    """Kombu only hides the messages that it has delivered."""
    if not settings.REDIS_URL:
        _execute("DELETE FROM kombu_message WHERE NOT visible")


def _execute(statement: str) -> None:
    with closing(sqlite3.connect(settings.BROKER_FILE, timeout=30)) as database, database:
        database.execute(statement)
