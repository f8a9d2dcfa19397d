"""Django takes a request without a Content-Length, such as a chunked one, to have no body."""

from collections.abc import Iterable
from io import BytesIO
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings


def measuring_bodies(application: WSGIApplication) -> WSGIApplication:
    def measured(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["REQUEST_METHOD"] != "GET" and not environ.get("CONTENT_LENGTH"):
            # One byte over the limit is enough to have it refused.
            body = environ["wsgi.input"].read(settings.MAX_REQUEST_BYTES + 1)
            environ |= {"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))}
        return application(environ, start_response)

    return measured
