"""What is logged, and in which form."""

from governance.settings import environment as env

log_format = env.choice("CHARTER_LOG_FORMAT", "text", "json")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "governance.logs.TextFormatter"},
        "json": {"()": "governance.logs.JsonFormatter"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": log_format}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # Django warns of every 4xx, which is the access log's job.
        "django": {"handlers": [], "level": "ERROR"},
        "charter.access": {"level": "INFO" if env.flag("CHARTER_ACCESS_LOG") else "WARNING"},
    },
}
