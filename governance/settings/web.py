"""Apps, middleware and pages."""

from governance.installed import CHARTER_APPS
from governance.settings.installation import BASE_DIR

INSTALLED_APPS = [
    *CHARTER_APPS,
    "governance.limits",
    "governance.scheduling",
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "simple_history",
]
MIDDLEWARE = [
    "governance.request_log.request_log",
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
    "governance.accounts.second_factor.require_second_factor",
    "governance.web.middleware.acting_member",
    "governance.web.middleware.content_security_policy",
    "governance.limits.middleware.PageLimits",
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
                "governance.accounts.adapter.sign_in_options",
            ],
            "builtins": ["django.contrib.humanize.templatetags.humanize"],
        },
    }
]

FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
FORMAT_MODULE_PATH = "governance.web.formats"

MAX_REQUEST_BYTES = 32 * 1024 * 1024
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_REQUEST_BYTES
FILE_UPLOAD_MAX_MEMORY_SIZE = MAX_REQUEST_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 50_000

STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
WHITENOISE_USE_FINDERS = True
UNFOLD = {
    "SITE_TITLE": "Charter",
    "SITE_HEADER": "Charter",
    "SITE_ICON": f"{STATIC_URL}governance/favicon.svg",
    "SITE_URL": None,
    "SITE_SUBHEADER": "governance.web.navigation.tenant_name",
    "SITE_DROPDOWN": "governance.accounts.entry.tenant_menu",
    "ACCOUNT": {"navigation": "governance.accounts.entry.account_menu"},
    "SIDEBAR": {"navigation": "governance.web.navigation.sidebar"},
    "STYLES": [f"{STATIC_URL}governance/charter.css"],
    "SCRIPTS": [f"{STATIC_URL}governance/charter.js"],
}
