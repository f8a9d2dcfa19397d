"""The memory API, for one subject."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from charter_client.api import segment
from charter_client.live import Charter

Reply = dict[str, Any]


class SubjectMemory:
    """Replies are the API's JSON. A refusal raises `ProblemError`, worded for a model to read."""

    def __init__(self, charter: Charter, subject: str, *, source: str = "") -> None:
        """`source` names this surface on the person's page; the default is the token's name."""
        # A server decodes %2F before it routes, so such an id could name another subject's file.
        if "/" in subject:
            raise ValueError("A subject's id cannot hold a slash.")
        self._api = charter.api
        self._url = f"subjects/{segment(subject)}"
        self._source = source

    def context(self) -> Reply:
        return self._call("GET", "context")

    def search(self, query: str, *, limit: int = 10, folder: str = "") -> Reply:
        return self._call("GET", "search", params={"q": query, "limit": limit, "folder": folder})

    def files(self, folder: str = "") -> Iterator[Reply]:
        return self._listed("files", folder=folder)

    def read(self, path: str) -> Reply:
        return self._call("GET", _route("files", path))

    def history(self, path: str) -> Iterator[Reply]:
        return self._listed(_route("history", path))

    def write(self, path: str, body: str, *, version: int | None = None, **labels: Any) -> Reply:
        """Create a file, or replace the `version` that was read. Labels: summary, aliases, kind."""
        sent = {"body": body, "version": version, "source": self._source, **labels}
        return self._call("PUT", _route("files", path), json=sent)

    def append(self, path: str, text: str, **options: str) -> Reply:
        return self._edit(path, append=text, **options)

    def replace(self, path: str, old: str, new: str, **options: str) -> Reply:
        return self._edit(path, replace={"old": old, "new": new}, **options)

    def insert(self, path: str, line: int, text: str, **options: str) -> Reply:
        return self._edit(path, insert={"line": line, "text": text}, **options)

    def rename(self, path: str, new_path: str) -> Reply:
        return self._edit(path, rename=new_path)

    def delete(self, path: str) -> None:
        self._call("DELETE", _route("files", path))

    def questions(self) -> Iterator[Reply]:
        return self._listed("questions")

    def answer(self, question: int, answer: str) -> None:
        """Pass on which lines the person says are true: current, proposed, both or neither."""
        self._call("POST", f"questions/{question:d}", json={"answer": answer})

    def propose(self, messages: Sequence[Mapping[str, str]], *, timeout: float = 120) -> Reply:
        """Facts that the server's language model finds in a transcript. None is saved."""
        return self._call("POST", "proposals", json={"messages": list(messages)}, timeout=timeout)

    def portal_link(self) -> str:
        return self._call("POST", "portal-links")["url"]

    def erase(self, *, timeout: float = 120) -> int:
        """Erase the subject, and return how many files they had."""
        return self._api.call("DELETE", self._url, timeout=timeout)["files"]

    def _edit(self, path: str, **edit: Any) -> Reply:
        return self._call("PATCH", _route("files", path), json={"source": self._source, **edit})

    def _listed(self, route: str, **params: str) -> Iterator[Reply]:
        for page in count(1):
            reply = self._call("GET", route, params={**params, "page": page})
            yield from reply["results"]
            if not reply["next"]:
                return

    def _call(self, method: str, route: str, **options: Any) -> Any:
        return self._api.call(method, f"{self._url}/{route}", **options)


def _route(resource: str, path: str) -> str:
    """`segment` refuses `..`, which an HTTP client would follow out of this subject."""
    return "/".join([resource, *map(segment, path.removeprefix("/").split("/"))])
