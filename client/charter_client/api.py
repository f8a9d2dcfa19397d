"""The HTTP layer: one token, and the server's problems as exceptions."""

import os
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

if TYPE_CHECKING:
    from httpx import Client, Response


class CharterError(Exception):
    """A request to the server failed."""


class UnavailableError(CharterError):
    """The server could not be reached or did not answer as Charter does. Trying again may work."""


class ProblemError(CharterError):
    """The server refused the request; `problem` is its RFC 9457 reply."""

    def __init__(self, status: int, problem: Mapping[str, Any]) -> None:
        super().__init__(problem.get("detail") or problem.get("title") or f"HTTP {status}")
        self.status = status
        self.problem = problem


def segment(name: str) -> str:
    """A name as one part of a path."""
    if not isinstance(name, str):
        raise TypeError(f"A name must be text, not {type(name).__name__}.")
    if name in ("", ".", ".."):
        raise ValueError(f"{name!r} cannot be a name.")
    return quote(name, safe="")


class Api:
    """Threads may share it. Paths are relative to `/api/v1/`."""

    def __init__(self, url: str, token: str, *, timeout: float = 5) -> None:
        # Imported here so that an agent with a pulled bundle never pays for it.
        import httpx

        # None is what an unset environment variable gives.
        url, token = (url or "").strip(), (token or "").strip()
        if not url.startswith(("http://", "https://")):
            raise ValueError("The server's address must start with http:// or https://.")
        if not (token.isascii() and token.isprintable() and token):
            raise ValueError("The token is empty or holds characters that no token has.")
        self._connect = partial(
            httpx.Client,
            base_url=f"{url.rstrip('/')}/api/v1/",
            headers={"Authorization": f"Bearer {token}"},
            timeout=timeout,
        )
        self._pools = {os.getpid(): self._connect()}

    @property
    def _http(self) -> "Client":
        """One for each process: forked workers on one socket would read each other's replies."""
        process = os.getpid()
        return self._pools.get(process) or self._pools.setdefault(process, self._connect())

    def send(self, method: str, path: str, **options: Any) -> "Response":
        """A 2xx or 304 reply. `options` are httpx's: `params`, `json`, `headers`, `timeout`."""
        import httpx

        try:
            response = self._http.request(method, path, **options)
        except httpx.HTTPError as error:
            raise UnavailableError(f"The server could not be reached: {error!r}") from error
        status = response.status_code
        if response.is_success or status == 304:
            return response
        # A proxy's own 404 must not pass for a withdrawal, so a refusal has to be JSON.
        if response.is_client_error and status not in (408, 429):
            problem = _json(response)
            if isinstance(problem, dict):
                raise ProblemError(status, problem)
        raise UnavailableError(f"The server answered HTTP {status}.")

    def call(self, method: str, path: str, **options: Any) -> Any:
        """The reply's JSON, or None if it is empty."""
        response = self.send(method, path, **options)
        return _json(response) if response.content else None

    def close(self) -> None:
        self._http.close()


def _json(response: "Response") -> Any:
    try:
        return response.json()
    except ValueError as error:
        status = response.status_code
        raise UnavailableError(f"The server answered HTTP {status}, but not in JSON.") from error
