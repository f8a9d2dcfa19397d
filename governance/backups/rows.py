"""Any model's rows out and back in, the same on both databases.

Django's serializers would cut times to the millisecond, and saving would set `auto_now` fields.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, JSONField, Model

ROWS_AT_A_TIME = 50
"""Few, because one row can hold a whole bundle."""


def columns(model: type[Model]) -> dict[str, Field]:
    return {field.attname: field for field in model._meta.fields}


def dump(model: type[Model]) -> Iterator[tuple[Any, ...]]:
    rows = model._base_manager.order_by("pk").values_list(*columns(model))
    return rows.iterator(chunk_size=ROWS_AT_A_TIME)


def load(model: type[Model], names: list[str], rows: Iterator[list[Any]]) -> None:
    connection = connections[DEFAULT_DB_ALIAS]

    def stored(field: Field, value: Any) -> Any:
        # In a JSON column that cannot be NULL, None is JSON's own null.
        if value is None and (field.null or not isinstance(field, JSONField)):
            return None
        return field.get_db_prep_value(field.to_python(value), connection)

    fields = [columns(model)[name] for name in names]
    quote = connection.ops.quote_name
    table = quote(model._meta.db_table)
    listed = ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {table} ({listed}) VALUES ({', '.join(['%s'] * len(fields))})"
    with connection.cursor() as cursor:
        # A migration may have put rows there, and the backup has those too.
        cursor.execute(f"DELETE FROM {table}")
        # In batches, because Django's SQLite cursor keeps all that one call is given.
        while batch := [list(map(stored, fields, row)) for row in islice(rows, ROWS_AT_A_TIME)]:
            cursor.executemany(insert, batch)
