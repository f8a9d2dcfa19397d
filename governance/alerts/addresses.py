"""Where a webhook may point: the internet, and not the network that the server sits in."""

import re
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx
from django.conf import settings

from governance.errors import InvalidError

GLOBAL_UNICAST = ip_network("2000::/3")
NAT64 = ip_network("64:ff9b::/96")
# Special addresses that some or all versions of Python count as global. The last is Azure's host.
ALSO_INTERNAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32")))

INTERNAL = (
    "That address is internal. The operator can allow it by setting "
    "CHARTER_ALLOW_INTERNAL_WEBHOOKS=true."
)


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(inner)
        return address.is_global and address in GLOBAL_UNICAST
    special = address.is_multicast or any(address in network for network in ALSO_INTERNAL)
    return address.is_global and not special


def validate_url(text: str) -> None:
    """Refuse at once what plainly cannot work. A name is judged on each delivery, by `resolve`."""
    try:
        url = httpx.URL(text)
        host = url.raw_host.decode().encode("idna").decode().rstrip(".")
    except (httpx.InvalidURL, UnicodeError):
        raise InvalidError("That is not a valid URL.", field="url") from None
    whole = url.scheme in ("http", "https") and re.fullmatch(r"[\w.:-]+", host)
    if not whole or not 0 < (url.port or 1) < 2**16:
        raise InvalidError("Give a whole URL, such as https://example.com/hook.", field="url")
    with suppress(ValueError):
        _require_allowed("127.0.0.1" if host == "localhost" else host)


def resolve(url: httpx.URL) -> list[str]:
    """The host's addresses, all allowed. Connect to these: a second look-up might differ."""
    found = socket.getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
    addresses = [str(entry[4][0]) for entry in found]
    for address in addresses:
        _require_allowed(address)
    return addresses


def _require_allowed(address: str) -> None:
    if not (settings.ALLOW_INTERNAL_WEBHOOKS or is_public(ip_address(address))):
        raise InvalidError(INTERNAL, field="url")
