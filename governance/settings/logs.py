"""What is logged, and in which form."""

from django.core.exceptions import ImproperlyConfigured

from governance.settings.installation import env

formatters = {
    "text": {"()": "governance.logs.TextFormatter"},
    "json": {"()": "governance.logs.JsonFormatter"},
}
log_format = env.str("CHARTER_LOG_FORMAT", "").strip().lower() or "text"
if log_format not in formatters:
    raise ImproperlyConfigured("CHARTER_LOG_FORMAT must be text or json.")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": formatters,
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": log_format}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # Django warns of every 4xx, which is the access log's job.
        "django": {"handlers": [], "level": "ERROR"},
        "charter.access": {"level": "INFO" if env.bool("CHARTER_ACCESS_LOG", False) else "WARNING"},
    },
}
