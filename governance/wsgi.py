import os

from django.core.wsgi import get_wsgi_application

from governance.api.charsets import refusing_odd_charsets
from governance.api.chunks import measuring_bodies

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "governance.settings")
application = refusing_odd_charsets(measuring_bodies(get_wsgi_application()))
