"""Where this installation keeps its files, and the address that it is reached at."""

from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

from governance.data_folder import generated_secret, make_data_folder
from governance.settings import environment as env

BASE_DIR = Path(__file__).resolve().parents[2]
DATA_DIR = Path(env.text("CHARTER_DATA_DIR") or user_data_path("charter")).expanduser().resolve()
make_data_folder(DATA_DIR)

DEBUG = False
SECRET_KEY = env.text("CHARTER_SECRET_KEY") or generated_secret(DATA_DIR)

public = urlsplit(
    env.url("CHARTER_PUBLIC_URL", "http", "https", like="https://charter.example.com")
    or "http://127.0.0.1:8000"
)
if public.path.strip("/"):
    raise ImproperlyConfigured("CHARTER_PUBLIC_URL must be a host's root, with no path.")
PUBLIC_URL = f"{public.scheme}://{public.netloc}"
ALLOWED_HOSTS = [
    *("127.0.0.1", "localhost", "[::1]"),
    public.netloc.removesuffix(f":{public.port}"),
    *env.text("CHARTER_ALLOWED_HOSTS").replace(",", " ").split(),
]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = public.scheme == "https"
ALLAUTH_TRUSTED_PROXY_COUNT = env.count("CHARTER_PROXIES")
if ALLAUTH_TRUSTED_PROXY_COUNT:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = public.scheme == "https"
    # A load balancer probes each node directly.
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^readyz$"]
SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60 if public.scheme == "https" else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = True
# Joining the browsers' HSTS preload list is for a domain's owner to decide, and hard to undo.
SILENCED_SYSTEM_CHECKS = ["security.W021"]

TIME_ZONE = env.parsed("CHARTER_TIME_ZONE", "UTC", ZoneInfo, must_be="like Europe/Paris").key
USE_I18N = False
