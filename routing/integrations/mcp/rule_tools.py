"""Tools that read a release. Each docstring is what the model is told about the tool."""

from collections.abc import Callable

from charter_client.facts import facts_text
from routing.delivery.facts import current_facts, fetched_at
from routing.delivery.pointer import bundle_at
from routing.integrations.mcp.connection import current
from rules.releases.facts import FACTS_A_PAGE


def read_core() -> str:
    """Read the rules that always apply, and the keys of those that load_spec can fetch."""
    return bundle_at(current.get().pointer()).resident


def load_spec(key: str) -> str:
    """Read rules that are not loaded yet or were cut to fit, by their key."""
    return bundle_at(current.get().pointer()).load_spec(key)


def look_up_facts(query: str) -> str:
    """Look up facts that change over time, such as prices, limits and dates."""
    facts = current_facts(current.get().pointer(), query)[:FACTS_A_PAGE]
    return facts_text({"fetched_at": fetched_at(), "results": [fact.to_data() for fact in facts]})


READS: tuple[Callable[..., str], ...] = (read_core, load_spec, look_up_facts)
