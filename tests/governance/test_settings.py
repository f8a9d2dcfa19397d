import re
import runpy
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

pytestmark = pytest.mark.filterwarnings("ignore:.*found in sys.modules")

ROOT = Path(__file__).parents[2]
MODULES = ("installation", "logs", "services", "sign_in", "stores")


@pytest.fixture
def read(monkeypatch):
    def read(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        modules = (runpy.run_module(f"governance.settings.{name}") for name in MODULES)
        return {name: value for module in modules for name, value in module.items()}

    return read


def variables():
    source = "".join(path.read_text() for path in ROOT.glob("governance/settings/*.py"))
    return set(re.findall(r'env\.\w+\(\s*"(\w+)"', source))


def test_the_manual_lists_every_setting():
    manual = (ROOT / "docs/deployment.md").read_text()
    assert "DATABASE_URL" in variables()
    assert {name for name in variables() if f"`{name}`" not in manual} == set()


def test_an_empty_variable_counts_as_unset(read):
    found = read(**dict.fromkeys(variables() - {"CHARTER_DATA_DIR"}, " "))
    assert (found["TIME_ZONE"], found["ALLAUTH_TRUSTED_PROXY_COUNT"]) == ("UTC", 0)


@pytest.mark.parametrize(
    "variable",
    [
        "CHARTER_ACCESS_LOG=ture",
        "CHARTER_EMAIL_URL=mail.example.com",
        "CHARTER_LLM_API=gemini",
        "CHARTER_LLM_URL=localhost:8080",
        "CHARTER_OIDC_URL=id.example.com",
        "CHARTER_PROXIES=-1",
        "CHARTER_PUBLIC_URL=charter.example.com",
        "CHARTER_PUBLIC_URL=https://example.com/charter",
        "CHARTER_PUBLIC_URL=http://[x",
        "CHARTER_TIME_ZONE=Mars/Base",
        "DATABASE_URL=postgres://ana:hunter2@db:port/charter",
        "REDIS_URL=localhost:6379",
    ],
)
def test_a_bad_value_is_refused_by_name_and_not_quoted(read, variable):
    name, value = variable.split("=")
    with pytest.raises(ImproperlyConfigured, match=f"^{name} must be") as refusal:
        read(**{name: value})
    assert "hunter2" not in str(refusal.value)


def test_a_secret_may_start_with_a_dollar(read):
    found = read(CHARTER_SECRET_KEY="$x9!key", CHARTER_LLM_KEY="$HOME")
    assert (found["SECRET_KEY"], found["LANGUAGE_MODEL"]["key"]) == ("$x9!key", "$HOME")


def test_the_public_host_is_allowed_on_any_port(read):
    found = read(
        CHARTER_PUBLIC_URL="https://[fd00::1]:8443/", CHARTER_ALLOWED_HOSTS="a.test, b.test"
    )
    assert found["PUBLIC_URL"] == "https://[fd00::1]:8443"
    assert found["ALLOWED_HOSTS"][-3:] == ["[fd00::1]", "a.test", "b.test"]


def test_the_certificate_of_redis_is_verified(read):
    found = read(REDIS_URL="rediss://redis.test")
    assert found["CELERY_BROKER_USE_SSL"] == {"ssl_cert_reqs": "required"}
