"""A real HTTP server on loopback that records requests and answers as the test says."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        request = SimpleNamespace(
            path=url.path,
            query=dict(parse_qsl(url.query)),
            headers=self.headers,
            port=self.client_address[1],
            json=json.loads(raw) if raw else None,
        )
        self.server.requests.append(request)
        status, body, *headers = self.server.answer(request)
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in [("Content-Type", "application/json"), *headers]:
            self.send_header(name, value)
        self.send_header("Content-Length", len(body))
        with suppress(ConnectionError):  # A client that timed out has gone.
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = respond  # noqa: N815

    def log_message(self, *_):
        pass


class Loopback(ThreadingHTTPServer):
    """Set `answer` to a function from a request to (status, body, *headers)."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def __exit__(self, *_):
        self.stop()
