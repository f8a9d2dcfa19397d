"""A trace as its sender reports it. Any field not named here is dropped unread.

These are pydantic models because DRF's serializers take longer over a trace than storing it does.
"""

from datetime import datetime
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, field_validator
from pydantic.json_schema import SkipJsonSchema

from charter_client.providers.usage import MAX_TOKENS
from charter_client.tracing import MAX_NAME
from routing.traces.intake import MAX_BATCH

MAX_RULES = 50_000
MAX_BLOCKS = 50

Absent = SkipJsonSchema[None]


class Reported(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class BlockReport(Reported):
    name: str = Field("", pattern=r"^[A-Za-z0-9_-]{0,40}$")
    # Bundles call a length `chars`, and the client's blocks call their hash `sha256`.
    length: int = Field(ge=0, le=MAX_TOKENS, validation_alias=AliasChoices("length", "chars"))
    hash: str = Field(
        pattern=r"^[A-Za-z0-9:+/=_-]{1,140}$", validation_alias=AliasChoices("hash", "sha256")
    )


class TraceReport(Reported):
    id: str = Field(min_length=1, max_length=MAX_NAME, description="Unique within the prompt.")
    prompt: str = Field(max_length=100)
    release: int = Field(ge=1, le=MAX_TOKENS, strict=True)
    at: datetime | Absent = Field(None, description="When the turn was assembled; now if absent.")
    api: str | Absent = None
    usage: dict[str, Any] | Absent = Field(None, description="As the provider sent it.")
    conversation: Annotated[str, Field(max_length=MAX_NAME)] | Absent = None
    rules: Annotated[list[str], Field(max_length=MAX_RULES)] | Absent = None
    blocks: Annotated[list[BlockReport], Field(max_length=MAX_BLOCKS)] | Absent = None

    @field_validator("blocks", mode="before")
    @classmethod
    def _listed(cls, blocks: Any) -> Any:
        """They may also come as a mapping from each block's name."""
        if not isinstance(blocks, dict):
            return blocks
        return [b | {"name": name} if isinstance(b, dict) else b for name, b in blocks.items()]


class TraceBatch(BaseModel):
    traces: list[TraceReport] = Field(max_length=MAX_BATCH)
