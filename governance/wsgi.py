import os

from django.core.wsgi import get_wsgi_application

from governance.api.charsets import refusing_odd_charsets

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "governance.settings")
application = refusing_odd_charsets(get_wsgi_application())
