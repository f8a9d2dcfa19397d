"""SIGTERM while the server still works on a request whose caller has left."""

import httpx
import pytest

SETTINGS = """
from governance.settings import *
ROOT_URLCONF = "endless_urls"
"""
URLS = """
import time
from django.urls import path
from governance.urls import urlpatterns

def endless(request):
    while True:
        time.sleep(0.001)

urlpatterns = [path("api/v1/endless", endless), *urlpatterns]
"""


def test_an_abandoned_request_does_not_make_the_server_abort(stack, tmp_path):
    (tmp_path / "endless.py").write_text(SETTINGS)
    (tmp_path / "endless_urls.py").write_text(URLS)
    stack.env |= {"DJANGO_SETTINGS_MODULE": "endless", "PYTHONPATH": str(tmp_path)}
    node = stack.web("--web-only")
    with pytest.raises(httpx.ReadTimeout):
        httpx.get(f"{node.url}/api/v1/endless", timeout=1)
    node.process.terminate()
    assert node.process.wait(30) == 0
    assert "panicked" not in node.log.read_text()
