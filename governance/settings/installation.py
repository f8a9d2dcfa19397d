"""Where this installation keeps its files, and the address that it is reached at."""

from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.http.request import split_domain_port
from platformdirs import user_data_path

from governance.data_folder import generated_secret, make_data_folder

django_stubs_ext.monkeypatch()
env = environ.Env()

BASE_DIR = Path(__file__).resolve().parents[2]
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
    SECURE_SSL_REDIRECT = public.scheme == "https"
    # A load balancer probes each node directly.
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^readyz$"]
SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60 if public.scheme == "https" else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = True
# Joining the browsers' HSTS preload list is for a domain's owner to decide, and hard to undo.
SILENCED_SYSTEM_CHECKS = ["security.W021"]

TIME_ZONE = env.str("CHARTER_TIME_ZONE", "UTC")
USE_I18N = False
