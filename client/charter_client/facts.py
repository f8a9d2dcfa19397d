"""L4 facts as a tool result."""

from collections.abc import Mapping
from typing import Any

from charter_client.untrusted import quote

UNAVAILABLE = "The facts could not be fetched just now. Say so; do not answer from memory."


def facts_text(reply: Mapping[str, Any] | None) -> str:
    """The server's reply to `facts`, with each source and the time of the fetch."""
    if reply is None:
        return UNAVAILABLE
    lines = [f"Fetched at {reply['fetched_at']}."]
    for fact in reply["results"]:
        until = f"; valid until {fact['expires_on']}" if fact["expires_on"] else ""
        lines.append(f"- {fact['body']} (source: {fact['source'] or 'not given'}{until})")
    if not reply["results"]:
        lines.append("No current fact matches. Say so; do not answer from memory.")
    return quote("facts", "\n".join(lines))
