"""The database, the broker, and the storage for records kept outside the database."""

from importlib.util import find_spec
from typing import Any

from django.conf import global_settings
from django.core.exceptions import ImproperlyConfigured
from environ import Env

from governance.settings import environment as env
from governance.settings.installation import DATA_DIR


def parse_database(url: str) -> dict[str, Any]:
    if not url:
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "charter.db"}
    if not url.startswith(("postgres://", "postgresql://", "sqlite://")):
        raise ValueError
    return Env.db_url_config(url)


DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
database = env.parsed(
    "DATABASE_URL", "", parse_database, must_be="like postgres://USER:PASSWORD@HOST/NAME"
)
if "sqlite" in database["ENGINE"]:
    tuning = {
        # A deferred transaction that later writes fails at once when another writer holds the lock.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
    }
else:
    tuning = {
        "application_name": "charter",
        "server_side_binding": True,
        "prepare_threshold": 5,
        # A server that vanishes without closing its sockets must not hold a thread for minutes.
        "connect_timeout": 5,
        "tcp_user_timeout": 10_000,
        "keepalives_idle": 10,
    }
kept_open = {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
DATABASES = {"default": database | kept_open | {"OPTIONS": tuning | database.get("OPTIONS", {})}}

REDIS_URL = env.url("REDIS_URL", "redis", "rediss", like="redis://HOST:6379/0")
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        # A full cache drops entries, and with them the counts of failed sign-ins.
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}
BROKER_FILE = DATA_DIR / "broker.db"
CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{BROKER_FILE}"
# A request does not wait for a broker that is down.
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0}
if REDIS_URL:
    CELERY_BROKER_TRANSPORT_OPTIONS |= {"socket_connect_timeout": 2, "socket_timeout": 5}
if REDIS_URL.startswith("rediss:"):
    # Kombu would accept any certificate.
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required"}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# Installations that share a Redis must not take each other's messages.
CELERY_TASK_DEFAULT_QUEUE = f"charter:{database['NAME']}"
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

records: dict[str, Any] = {
    "BACKEND": "django.core.files.storage.FileSystemStorage",
    "OPTIONS": {"location": DATA_DIR / "records", "allow_overwrite": True},
}
if env.text("CHARTER_S3_BUCKET"):
    if not find_spec("storages"):
        raise ImproperlyConfigured('CHARTER_S3_BUCKET needs the extra: pip install ".[s3]".')
    from botocore.config import Config

    endpoint = env.url("CHARTER_S3_URL", "http", "https", like="https://s3.example.com")
    records = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": env.text("CHARTER_S3_BUCKET"),
            "endpoint_url": endpoint or None,
            "location": env.text("CHARTER_S3_PREFIX").strip("/"),
            # An erasure holds its subject's lock while it writes the ledger.
            "client_config": Config(
                connect_timeout=3, read_timeout=10, retries={"max_attempts": 1}
            ),
        },
    }
STORAGES = {**global_settings.STORAGES, "records": records}
