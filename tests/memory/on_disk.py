"""What SQLite's own files hold."""

import pytest
from django.db import connection

sqlite_only = pytest.mark.skipif(connection.vendor != "sqlite", reason="about SQLite's own files")


def bytes_in(*folders):
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return b"".join(path.read_bytes() for path in files).lower()


def b_tree_pages():
    """The pages whose rows SQLite may move, leaving copies behind. A first byte tells them."""
    content = connection.connection.serialize()
    pages = [content[start : start + 4_096] for start in range(0, len(content), 4_096)]
    return b"".join(page for page in pages if page[0] in (2, 5, 10, 13))
