"""Columns that keep a subject's text out of SQLite's b-tree pages.

When SQLite rebalances a table or an index, it leaves old copies of the rows that it moved in the
pages' unused space, which `secure_delete` never clears. What does not fit in a row's page goes to
overflow pages, which never move and are zeroed when they are freed. So text stands after a
`Padding`, and an index holds its `checksum` in its place.
"""

import binascii
from typing import Any

from django.db import models

MOST_IN_PAGE = 4_096 - 35
"""Of one row, at SQLite's default page size: https://sqlite.org/fileformat2.html#b_tree_pages"""


class Padding(models.BinaryField):
    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> bytes:
        return bytes(MOST_IN_PAGE if connection.vendor == "sqlite" else 0)

    def select_format(self, compiler: Any, sql: str, params: Any) -> tuple[str, Any]:
        """It reads as empty, which keeps it out of backups."""
        return "''", params


def checksum(text: str) -> int:
    """Two bytes: enough to narrow a look-up to a row or two, too few to tell what the text was."""
    return binascii.crc_hqx(text.encode(), 0)
