"""The MCP SDK's server, run for one request at a time inside a WSGI worker."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from functools import cache, wraps
from typing import Any

import httpx
from asgiref.sync import async_to_sync, sync_to_async
from django.conf import settings
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import ToolAnnotations

from governance.errors import CharterError
from routing.integrations.mcp import memory_tools, rule_tools
from routing.integrations.mcp.connection import Connection, current


@async_to_sync
async def answer(connection: Connection, headers: Mapping[str, str], body: bytes) -> httpx.Response:
    current.set(connection)
    # A session manager runs only once, so each request gets an app of its own.
    app = _server(with_memory=bool(connection.subject)).streamable_http_app(
        stateless_http=True,
        json_response=True,
        transport_security=TransportSecuritySettings(
            validate_host=False, allowed_origins=settings.CSRF_TRUSTED_ORIGINS
        ),
    )
    raw_headers = httpx.Headers(headers, encoding="latin-1")
    request = httpx.Request("POST", "http://charter/mcp", headers=raw_headers, content=body)
    async with app.router.lifespan_context(app):
        response = await httpx.ASGITransport(app).handle_async_request(request)
        await response.aread()
    return response


@cache
def _server(*, with_memory: bool) -> MCPServer:
    # A subscription would hold one of the worker's few threads for as long as it lasted.
    server = MCPServer("Charter", log_level=None, subscriptions=False)
    memory = (*memory_tools.READS, *memory_tools.WRITES) if with_memory else ()
    for tool in (*rule_tools.READS, *memory):
        server.add_tool(
            _on_request_thread(tool),
            description=inspect.getdoc(tool),
            annotations=ToolAnnotations(
                read_only_hint=tool not in memory_tools.WRITES, open_world_hint=False
            ),
            structured_output=False,
        )
    return server


def _on_request_thread(tool: Callable[..., str]) -> Callable[..., Awaitable[str]]:
    """The SDK would run a plain function in a new thread, with a new database connection."""

    @wraps(tool)
    async def call(**arguments: Any) -> str:
        try:
            return await sync_to_async(tool)(**arguments)
        except CharterError as error:
            raise ToolError(error.message) from error

    return call
