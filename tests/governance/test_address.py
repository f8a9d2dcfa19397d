import pytest

from governance.server.address import publish


@pytest.fixture(autouse=True)
def unconfigured(settings, monkeypatch):
    settings.PUBLIC_URL, settings.ALLOWED_HOSTS = "http://127.0.0.1:8000", []
    monkeypatch.setenv("CHARTER_PUBLIC_URL", "")
    monkeypatch.setenv("CHARTER_ALLOWED_HOSTS", "")


@pytest.mark.parametrize(
    ("host", "url", "allowed"),
    [
        ("charter.test", "http://charter.test:9000", "charter.test"),
        ("::1", "http://[::1]:9000", "[::1]"),
        ("0.0.0.0", "http://127.0.0.1:9000", "*"),
    ],
)
def test_links_and_allowed_hosts_follow_the_address(settings, host, url, allowed):
    publish(host, 9000, everywhere=host == "0.0.0.0")
    assert (settings.PUBLIC_URL, settings.ALLOWED_HOSTS[-1]) == (url, allowed)


def test_the_operators_public_url_stands(settings, monkeypatch):
    settings.PUBLIC_URL = "https://charter.test"
    monkeypatch.setenv("CHARTER_PUBLIC_URL", settings.PUBLIC_URL)
    publish("0.0.0.0", 9000, everywhere=True)
    assert (settings.PUBLIC_URL, settings.ALLOWED_HOSTS) == ("https://charter.test", [])
