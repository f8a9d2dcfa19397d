"""Which tools a request is offered."""

import json
from collections.abc import Collection, Iterable
from typing import Any

from charter_client.catalogue import Catalogue, Tool


def _one_string(name: str) -> dict[str, Any]:
    return {"type": "object", "properties": {name: {"type": "string"}}, "required": [name]}


LOAD_SPEC = Tool(
    key="load_spec",
    description="Read rules that are not loaded yet or were cut to fit, by their key.",
    schema=_one_string("key"),
)
LOOK_UP_FACTS = Tool(
    key="look_up_facts",
    description="Look up facts that change over time, such as prices, limits and dates.",
    schema=_one_string("query"),
)


def has_facts(catalogue: Catalogue) -> bool:
    return any(rule.layer == "L4" for rule in catalogue.rules)


def offered_tools(
    catalogue: Catalogue,
    *,
    has_facts: bool,
    entry_point: str,
    sources: Collection[str] | None,
    called: Collection[str] = (),
) -> list[Tool]:
    """The tools whose conditions hold. `sources=None` stands for every source type."""
    tools = [
        tool
        for tool in catalogue.tools
        if (not tool.entry_points or entry_point in tool.entry_points)
        and (sources is None or _has_sources(tool, set(sources)))
        and not (tool.once and tool.key in called)
    ]
    needed = ((LOAD_SPEC, bool(catalogue.scenarios)), (LOOK_UP_FACTS, has_facts))
    own = {tool.key for tool in catalogue.tools}
    return tools + [tool for tool, wanted in needed if wanted and tool.key not in own]


def _has_sources(tool: Tool, sources: set[str]) -> bool:
    return len(sources) >= tool.min_sources and not (
        tool.sources and sources.isdisjoint(tool.sources)
    )


def tool_data(tool: Tool) -> dict[str, Any]:
    """A copy with its keys in one order, however the bundle was stored: the bytes get cached."""
    schema = json.loads(json.dumps(tool.schema, sort_keys=True))
    return {"name": tool.key, "description": tool.description, "schema": schema}


def tools_text(tools: Iterable[Tool]) -> str:
    """The tools as compact JSON, for measuring. Each provider prints them in its own way."""
    return "".join(
        json.dumps(tool_data(tool), ensure_ascii=False, separators=(",", ":")) for tool in tools
    )
