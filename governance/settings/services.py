"""Outside services, all off until the operator sets them."""

from environ import Env

from governance.settings import environment as env

LANGUAGE_MODEL = {
    "api": env.choice("CHARTER_LLM_API", "openai-chat", "anthropic"),
    "url": env.url("CHARTER_LLM_URL", "http", "https", like="https://llm.example.com/v1"),
    "key": env.text("CHARTER_LLM_KEY"),
    "model": env.text("CHARTER_LLM_MODEL"),
}
EMAIL_ENABLED = bool(env.text("CHARTER_EMAIL_URL"))
mail_example = "like smtp+tls://USER:PASSWORD@HOST:587"
vars().update(
    env.parsed("CHARTER_EMAIL_URL", "dummymail://", Env.email_url_config, must_be=mail_example)
)
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.text("CHARTER_EMAIL_FROM", "charter@localhost")
ALLOW_INTERNAL_WEBHOOKS = env.flag("CHARTER_ALLOW_INTERNAL_WEBHOOKS")
