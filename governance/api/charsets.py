"""Django decodes with whatever codec a Content-Type names, even `hex`, before any middleware."""

import codecs
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.utils.http import parse_header_parameters

from governance.api.problems import problem

CHARSETS = ("utf-8", "ascii", "iso8859-1")


def refusing_odd_charsets(application: WSGIApplication) -> WSGIApplication:
    def guarded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if _is_readable(environ.get("CONTENT_TYPE", "")):
            return application(environ, start_response)
        refusal = problem(415, "The Content-Type names an unusual charset. Send text as UTF-8.")
        start_response(f"415 {refusal.reason_phrase}", list(refusal.items()))
        return [refusal.content]

    return guarded


def _is_readable(content_type: str) -> bool:
    try:
        _, parameters = parse_header_parameters(content_type)
        return codecs.lookup(parameters.get("charset", "utf-8")).name in CHARSETS
    except (LookupError, ValueError):
        return False
