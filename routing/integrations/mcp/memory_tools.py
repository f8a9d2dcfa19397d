"""Tools for one subject's memory. Each docstring is what the model is told about the tool."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

from charter_client.untrusted import quote
from memory import context, questions, reads, writes
from memory.erasure import erasing
from memory.search.finding import search_files
from routing.integrations.mcp.connection import current

T = TypeVar("T")
Tools = tuple[Callable[..., str], ...]
Kind = Literal["", "identity", "preference", "domain"]
QUESTIONS_SHOWN = 20


def memory_context() -> str:
    """Read the user's profile and preferences, and the index of their other memory files."""
    return _data(str(_call(context.read_context)), "Nothing is remembered about this user yet.")


def memory_search(query: str) -> str:
    """Search all that is remembered about the user."""
    found = _call(search_files, query)
    hits = "\n".join(f"{hit.path}: {hit.snippet}" for hit in found.results)
    return f"Files searched: {found.searched}.\n{_data(hits, 'Nothing matches.')}"


def memory_read(path: str) -> str:
    """Read one memory file, and learn its version."""
    file = _call(reads.read_file, path)
    return f"Version {file.version}.\n{quote('memory', file.body)}"


def memory_write(path: str, body: str, version: int = 0, kind: Kind = "") -> str:
    """Create a memory file or, given the version that you read, replace its text.

    Files are profile.md, preferences.md, areas/NAME.md, topics/NAME.md and people/NAME.md, with
    one lasting fact to a line. Never save secrets, task state or facts that a tool can look up.
    """
    return _outcome(_call(writes.write_file, path, body, version=version or None, kind=kind))


def memory_append(path: str, text: str, kind: Kind = "") -> str:
    """Add lines to the end of a memory file that exists."""
    return _outcome(_call(writes.append_text, path, text, kind=kind))


def memory_replace(path: str, old: str, new: str) -> str:
    """Correct text that occurs once in a memory file."""
    return _outcome(_call(writes.replace_text, path, old, new))


def memory_delete(path: str) -> str:
    """Erase a memory file with its history, when the user asks you to. This cannot be undone."""
    _call(erasing.delete_file, path)
    return "Deleted."


def memory_questions() -> str:
    """List the first remembered lines that wait for the user to say which are true."""
    lines = [
        f"Question {q.pk}, on {q.file.path}. Current: {q.current}. Proposed: {q.proposed}."
        for q in _call(questions.list_questions)[:QUESTIONS_SHOWN]
    ]
    return _data("\n".join(lines), "Nothing is waiting.")


def memory_answer(question: int, answer: Literal["current", "proposed", "both", "neither"]) -> str:
    """Pass on which lines of a waiting question the user says are true."""
    _call(questions.answer_question, question, answer)
    return "Settled."


def _call(function: Callable[..., T], *args: Any, **options: Any) -> T:
    connection = current.get()
    return function(connection.subject, *args, actor=connection.actor, **options)


def _data(text: str, when_empty: str) -> str:
    return quote("memory", text) if text else when_empty


def _outcome(written: writes.Written) -> str:
    outcome = f"The file is {written.outcome}, at version {written.file.version}."
    return f"{outcome}\n{_data(' '.join(written.notes), '')}".strip()


READS: Tools = (memory_context, memory_search, memory_read, memory_questions)
WRITES: Tools = (memory_write, memory_append, memory_replace, memory_delete, memory_answer)
