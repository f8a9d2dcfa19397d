"""Passwords, the second factor and single sign-on."""

from governance.settings import environment as env
from governance.settings.installation import public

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
ACCOUNT_REAUTHENTICATION_REQUIRED = True
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]
ACCOUNT_DEFAULT_HTTP_PROTOCOL = public.scheme

SECOND_FACTOR_REQUIRED = env.flag("CHARTER_REQUIRE_SECOND_FACTOR")
MFA_ADAPTER = "governance.accounts.second_factor.SecondFactorAdapter"
MFA_TOTP_ISSUER = "Charter"
MFA_TOTP_TOLERANCE = 1
# No address is ever verified here, and none identifies anyone.
MFA_ALLOW_UNVERIFIED_EMAIL = True

SOCIALACCOUNT_ADAPTER = "governance.accounts.single_sign_on.SingleSignOnAdapter"
SINGLE_SIGN_ON_NAME = ""
if issuer := env.url("CHARTER_OIDC_URL", "http", "https", like="https://id.example.com"):
    SINGLE_SIGN_ON_NAME = env.text("CHARTER_OIDC_NAME", "single sign-on")
    provider = {
        "provider_id": "sso",
        "name": SINGLE_SIGN_ON_NAME,
        "client_id": env.required("CHARTER_OIDC_CLIENT_ID"),
        "secret": env.required("CHARTER_OIDC_CLIENT_SECRET"),
        "settings": {"server_url": issuer.rstrip("/"), "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [provider]}}
