"""Keeping subjects' ids, paths and links out of the log."""

import logging
import re

PRIVATE_URL = re.compile(r"(/api/v1/subjects|/me/enter)/.*", re.DOTALL)


def hide_private_urls(entry: logging.LogRecord) -> bool:
    """Django names the path of each request that fails."""
    entry.msg, entry.args = PRIVATE_URL.sub(r"\1/…", entry.getMessage()), None
    return True
