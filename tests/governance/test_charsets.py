import httpx
import pytest

from governance.wsgi import application


@pytest.mark.parametrize(
    ("parameter", "status"),
    [
        ("charset=UTF-8", 401),
        ("charset=ISO-8859-1", 401),
        ("charset=hex", 415),
        ("charset=punycode", 415),
        ("name*=none''%FF", 415),
    ],
)
def test_only_a_usual_charset_reaches_django(transactional_db, parameter, status):
    transport = httpx.WSGITransport(application)
    with httpx.Client(transport=transport, base_url="http://testserver") as client:
        headers = {"Content-Type": f"application/json; {parameter}"}
        assert client.post("/api/v1/prompts?page=1", headers=headers).json()["status"] == status
