"""Charter for agents: load a released bundle and assemble each turn from it."""

from charter_client.api import CharterError, ProblemError, UnavailableError
from charter_client.assembly import Assembly, Block
from charter_client.bundle import Bundle
from charter_client.bundle_format import BundleError
from charter_client.dispatch import SmallModel
from charter_client.live import Charter
from charter_client.live_async import AsyncCharter
from charter_client.request import Memory, RequestError
from charter_client.route import Route

__all__ = [
    "Assembly",
    "AsyncCharter",
    "Block",
    "Bundle",
    "BundleError",
    "Charter",
    "CharterError",
    "Memory",
    "ProblemError",
    "RequestError",
    "Route",
    "SmallModel",
    "UnavailableError",
]
