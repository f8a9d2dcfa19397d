"""Outside services, all off until the operator sets them."""

from governance.settings.installation import env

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
