"""The tables as some set of migrations left them, which need not be this release's."""

from collections.abc import Collection

from django.apps import apps
from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

Migrations = Collection[tuple[str, str]]


def applied() -> list[tuple[str, str]]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def unknown(migrations: Migrations) -> list[str]:
    """Those that only a later release has."""
    known = _loader().graph.nodes
    return [f"{app}.{name}" for app, name in migrations if (app, name) not in known]


def models_at(migrations: Migrations) -> dict[str, type[Model]]:
    registry = _loader().project_state(list(migrations)).apps
    return {
        model._meta.label_lower: model
        for model in registry.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
    }


def own_tables() -> list[str]:
    """Known by their names alone, as another release may have made them."""
    prefixes = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    return [
        table
        for table in connection.introspection.table_names()
        if table.startswith(prefixes) or table == settings.CACHES["default"]["LOCATION"]
    ]


def rebuild(migrations: Migrations) -> None:
    """Replace Charter's tables with empty ones, as those migrations make them."""
    with connection.schema_editor() as editor:
        for table in own_tables():
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    executor = MigrationExecutor(connection)
    executor.loader = _loader()
    graph = executor.loader.graph
    # As targets, the earlier migrations of an app would mean "go back to here".
    steps = dict.fromkeys(step for last in migrations for step in graph.forwards_plan(last))
    executor.migrate(list(migrations), plan=[(graph.nodes[step], False) for step in steps])


def _loader() -> MigrationLoader:
    # Squashed migrations stay apart, as a backup may stand between two of them.
    return MigrationLoader(None, replace_migrations=False)
