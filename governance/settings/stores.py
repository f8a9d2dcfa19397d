"""The database, the broker, and the storage for records kept outside the database."""

from typing import Any

from django.conf import global_settings
from django.core.exceptions import ImproperlyConfigured

from governance.settings.installation import DATA_DIR, env

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "charter.db"}
if env.str("DATABASE_URL", ""):
    if not env.str("DATABASE_URL").startswith(("postgres://", "postgresql://", "sqlite://")):
        raise ImproperlyConfigured("DATABASE_URL must be like postgres://USER:PASSWORD@HOST/NAME.")
    database = env.db_url("DATABASE_URL")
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
DATABASES = {
    "default": {**database, "CONN_MAX_AGE": None, "OPTIONS": tuning | database.get("OPTIONS", {})}
}

REDIS_URL = env.str("REDIS_URL", "")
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
if env.str("CHARTER_S3_BUCKET", ""):
    from botocore.config import Config

    records = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": env.str("CHARTER_S3_BUCKET"),
            "endpoint_url": env.str("CHARTER_S3_URL", "") or None,
            "location": env.str("CHARTER_S3_PREFIX", "").strip("/"),
            # An erasure holds its subject's lock while it writes the ledger.
            "client_config": Config(
                connect_timeout=3, read_timeout=10, retries={"max_attempts": 1}
            ),
        },
    }
STORAGES = {**global_settings.STORAGES, "records": records}
