"""The live client for asyncio."""

import asyncio
from typing import Any, Self

from charter_client.assembly import Assembly
from charter_client.live import Charter
from charter_client.request import Memory
from charter_client.tracing import TracedAssembly, TracedBundle


class AsyncCharter:
    """`Charter`, with the same arguments. Calls run in threads, as embedding blocks too."""

    def __init__(self, url: str, token: str, **options: Any) -> None:
        self.sync = Charter(url, token, **options)

    async def bundle(
        self, prompt: str, *, environment: str | None = None, release: int | None = None
    ) -> TracedBundle:
        return await asyncio.to_thread(
            self.sync.bundle, prompt, environment=environment, release=release
        )

    async def assemble(self, prompt: str, **request: Any) -> TracedAssembly:
        return await asyncio.to_thread(self.sync.assemble, prompt, **request)

    async def trace(self, turn: Assembly, *, conversation: str = "") -> TracedAssembly:
        return self.sync.trace(turn, conversation=conversation)

    async def record_usage(self, turn: TracedAssembly, api: str, usage: Any) -> None:
        self.sync.record_usage(turn, api, usage)

    async def flush(self) -> bool:
        return await asyncio.to_thread(self.sync.flush)

    async def recall(self, subject: str, message: str) -> Memory | None:
        return await asyncio.to_thread(self.sync.recall, subject, message)

    async def look_up_facts(
        self, prompt: str, query: str, *, environment: str | None = None
    ) -> str:
        return await asyncio.to_thread(
            self.sync.look_up_facts, prompt, query, environment=environment
        )

    async def refresh(self) -> None:
        await asyncio.to_thread(self.sync.refresh)

    async def close(self) -> None:
        await asyncio.to_thread(self.sync.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
