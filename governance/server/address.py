"""Where the server listens, and how that shows in its settings."""

import errno
import os
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address

from django.conf import settings
from django.core.management import CommandError

from governance.settings import environment as env


def resolve(host: str) -> IPv4Address | IPv6Address:
    try:
        return ip_address(host.strip("[]"))
    except ValueError:
        pass
    try:
        return ip_address(socket.gethostbyname(host))
    except (OSError, UnicodeError):
        raise CommandError(f"--host {host} is neither an IP address nor a known name.") from None


def require_free(address: IPv4Address | IPv6Address, port: int) -> None:
    """Granian sets SO_REUSEPORT, so it would share a port with another Charter in silence."""
    if not 0 < port < 65536:
        raise CommandError("--port must be between 1 and 65535.")
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        socket.create_server((str(address), port), family=family).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message = f"Port {port} is already in use. Stop what holds it, or pass another --port."
        else:
            message = f"Cannot listen on {address}, port {port}: {error.strerror}"
        raise CommandError(message) from None


def publish(host: str, port: int, *, everywhere: bool) -> None:
    """Make links and allowed hosts follow the address, unless the operator has set them."""
    if env.text("CHARTER_PUBLIC_URL"):
        return
    name = "127.0.0.1" if everywhere else host.strip("[]")
    name = f"[{name}]" if ":" in name else name
    # The environment too, for child processes that read the settings afresh.
    settings.PUBLIC_URL = os.environ["CHARTER_PUBLIC_URL"] = f"http://{name}:{port}"
    settings.ALLOWED_HOSTS.append(name)
    if everywhere and not env.text("CHARTER_ALLOWED_HOSTS"):
        os.environ["CHARTER_ALLOWED_HOSTS"] = "*"
        settings.ALLOWED_HOSTS.append("*")
