"""Django's settings, read from the environment. The defaults are the embedded installation."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port
from platformdirs import user_data_path

from governance.data_folder import generated_secret, make_data_folder
from governance.installed import CHARTER_APPS

django_stubs_ext.monkeypatch()
env = environ.Env()

BASE_DIR = Path(__file__).resolve().parent.parent
DATA_DIR = Path(env.str("CHARTER_DATA_DIR", "") or user_data_path("charter")).resolve()
make_data_folder(DATA_DIR)

DEBUG = False
SECRET_KEY = env.str("CHARTER_SECRET_KEY", "") or generated_secret(DATA_DIR)
PUBLIC_URL = env.str("CHARTER_PUBLIC_URL", "").strip().rstrip("/") or "http://127.0.0.1:8000"
public = urlsplit(PUBLIC_URL)
ALLOWED_HOSTS = [
    *("127.0.0.1", "localhost", "[::1]"),
    split_domain_port(public.netloc)[0],
    *(host.strip() for host in env.list("CHARTER_ALLOWED_HOSTS", default=[])),
]
CSRF_TRUSTED_ORIGINS = [f"{public.scheme}://{public.netloc}"]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = public.scheme == "https"
ALLAUTH_TRUSTED_PROXY_COUNT = env.int("CHARTER_PROXIES", 0)
if ALLAUTH_TRUSTED_PROXY_COUNT:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")

INSTALLED_APPS = [
    *CHARTER_APPS,
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "simple_history",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "governance.api.middleware.api_shortcut",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "governance.web.middleware.acting_member",
    "governance.web.middleware.content_security_policy",
]
ROOT_URLCONF = "governance.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["django.contrib.humanize.templatetags.humanize"],
        },
    }
]
TIME_ZONE = env.str("CHARTER_TIME_ZONE", "UTC")
USE_I18N = False

# Database, cache and jobs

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
    tuning = {"server_side_binding": True, "prepare_threshold": 5}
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
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BEAT_SCHEDULE_FILENAME = str(DATA_DIR / "schedule")
CELERY_BEAT_SYNC_EVERY = 1
# Installations that share a Redis must not take each other's messages.
CELERY_TASK_DEFAULT_QUEUE = f"charter:{database['NAME']}"
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

# Requests

MAX_REQUEST_BYTES = 32 * 1024 * 1024
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_REQUEST_BYTES
FILE_UPLOAD_MAX_MEMORY_SIZE = MAX_REQUEST_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 50_000

# Sign-in

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = LOGIN_URL
CSRF_FAILURE_VIEW = "governance.accounts.entry.csrf_failure"
PASSWORD_RESET_TIMEOUT = 60 * 60
ACCOUNT_ADAPTER = "governance.accounts.adapter.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Charter] "
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
ACCOUNT_SESSION_REMEMBER = True

# Pages

STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
WHITENOISE_USE_FINDERS = True
UNFOLD = {
    "SITE_TITLE": "Charter",
    "SITE_HEADER": "Charter",
    "SITE_SYMBOL": "gavel",
    "SITE_URL": None,
    "SITE_SUBHEADER": "governance.web.navigation.tenant_name",
    "SITE_DROPDOWN": "governance.accounts.entry.tenant_menu",
    "SIDEBAR": {"navigation": "governance.web.navigation.sidebar"},
    "STYLES": [f"{STATIC_URL}governance/charter.css"],
    "SCRIPTS": [f"{STATIC_URL}governance/charter.js"],
}

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["governance.api.authentication.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["governance.api.permissions.HasPermission"],
    "DEFAULT_PARSER_CLASSES": ["governance.api.parsers.StrictJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "governance.api.pagination.Pages",
    "DEFAULT_SCHEMA_CLASS": "governance.api.schema.Schema",
    "EXCEPTION_HANDLER": "governance.api.problems.handle_exception",
    "UNAUTHENTICATED_USER": None,
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Charter",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "Role": "governance.roles.Role",
        "MemberRole": "governance.models.tenants.ROLE_CHOICES",
    },
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

# Outside services, all off until the operator sets them

LANGUAGE_MODEL = {
    "api": env.str("CHARTER_LLM_API", "openai-chat"),
    "url": env.str("CHARTER_LLM_URL", ""),
    "key": env.str("CHARTER_LLM_KEY", ""),
    "model": env.str("CHARTER_LLM_MODEL", ""),
}
EMAIL_ENABLED = bool(env.str("CHARTER_EMAIL_URL", ""))
vars().update(env.email_url_config(env.str("CHARTER_EMAIL_URL", "") or "dummymail://"))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("CHARTER_EMAIL_FROM", "charter@localhost")
ALLOW_INTERNAL_WEBHOOKS = env.bool("CHARTER_ALLOW_INTERNAL_WEBHOOKS", False)

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Django logs every 4xx with its path, and a path can hold a subject's id.
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
