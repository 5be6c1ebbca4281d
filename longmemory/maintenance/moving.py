"""Copying a SQLite installation into PostgreSQL. The SQLite file stays as it was."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection, connections
from django.db.models import Model

from longmemory.core.db import databases, sql
from longmemory.core.db.locks import claim_folder, writer_lock
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Conflict, Refused
from longmemory.core.processes import start_module
from longmemory.index.models import Scope
from longmemory.maintenance.backups import copy_database, workspace
from longmemory.maintenance.upgrading import is_up_to_date
from longmemory.search import services as index
from longmemory.tenants.models import ApiKey, Owner

SOURCE = "sqlite"
Progress = Callable[[int], object]


@contextmanager
def opened_source(data_dir: Path) -> Iterator[None]:
    """The folder's SQLite file as a second database. Of an older version's, an upgraded copy."""
    file = data_dir / databases.SQLITE_FILE
    if connection.vendor != "postgresql":
        raise Refused("Set LM_DATABASE_URL to the PostgreSQL database to move to.")
    if not file.exists():
        raise Refused(f"There is no data in {data_dir}. Name its folder with --data-dir.")
    claim_folder(data_dir)
    with ExitStack() as stack:
        stack.enter_context(writer_lock(file))
        connect_source(data_dir)
        if not is_up_to_date(SOURCE):
            folder = stack.enter_context(workspace(data_dir))
            copy_database(connections[SOURCE], folder / databases.SQLITE_FILE)
            upgrade(folder)
            connect_source(folder)
        yield


def connect_source(data_dir: Path) -> None:
    configured = connections.configure_settings({"default": databases.sqlite(data_dir)})
    connections.settings[SOURCE] = configured["default"]
    connections[SOURCE] = connections.create_connection(SOURCE)


def upgrade(folder: Path) -> None:
    """In another process, because migrations and the index work on the default database."""
    variables = {
        "LM_DATA_DIR": str(folder),
        "LM_DATABASE_URL": "",
        "LM_SECRET_KEY": settings.SECRET_KEY,
    }
    with start_module("longmemory", "upgrade", variables=variables, stdout=None) as child:
        if child.wait():
            raise Refused("The data could not be upgraded, so nothing was moved.")


def count_rows(database: str) -> dict[type[Model], int]:
    models = apps.get_models(include_auto_created=True)
    return {model: model._base_manager.using(database).count() for model in models}


def move(expected: dict[type[Model], int], progress: Progress) -> None:
    """All in one transaction, so that a failure leaves PostgreSQL as it was."""
    tables = [model._meta.db_table for model in expected]
    with writing():
        sql.execute(f"LOCK TABLE {', '.join(tables)}")
        if any(model.objects.exists() for model in (Owner, Scope, ApiKey, User)):
            raise Conflict("The PostgreSQL database already holds data. Move into an empty one.")
        sql.execute(f"TRUNCATE {', '.join(tables)}")  # What migrating and a first start put there.
        for model in expected:
            copy(model, progress)
        for scope_id, entries in Scope.objects.values_list("pk", "entries"):
            index.post_entries(scope_id)
            progress(entries)
        for statement in connection.ops.sequence_reset_sql(no_style(), list(expected)):
            sql.execute(statement)
        if count_rows("default") != expected:
            raise Conflict("The copy's counts differ from the original's, so it was undone.")
    sql.execute("ANALYZE")


def copy(model: type[Model], progress: Progress) -> None:
    fields, target = model._meta.concrete_fields, connections["default"]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    rows = model._base_manager.using(SOURCE).values_list(*(field.attname for field in fields))
    statement = f"COPY {model._meta.db_table} ({columns}) FROM STDIN"
    with target.cursor() as cursor, cursor.copy(statement) as stream:
        for row in rows.iterator(chunk_size=200):
            pairs = zip(fields, row, strict=True)
            stream.write_row([field.get_db_prep_save(value, target) for field, value in pairs])
            progress(1)
