"""Bringing the database up to this version's tables."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from longmemory.core.db.locks import hold, refuse_if_served
from longmemory.core.errors import NotFound, Refused

# Further upgrades of stored data. Each runs at every start, and finds out whether it has work.
after_migrating: list[Callable[[], None]] = []


def migrate() -> None:
    """Run by the server and by every command that needs the data."""
    known = known_migrations()  # Slow enough to keep out of the lock.
    with one_migrator():
        applied = MigrationRecorder(connection).applied_migrations()
        refuse_newer(applied)
        if known - applied.keys():
            if applied:
                refuse_if_served()
            call_command("migrate", verbosity=0, skip_checks=True)
        for upgrade in after_migrating:
            upgrade()


@cache
def known_migrations() -> set[tuple[str, str]]:
    return set(MigrationLoader(None).graph.nodes)


def is_migrated(database: str = DEFAULT_DB_ALIAS) -> bool:
    return set(MigrationRecorder(connections[database]).applied_migrations()) == known_migrations()


def refuse_newer(applied: Iterable[tuple[str, str]]) -> None:
    if set(applied) - known_migrations():
        raise Refused(
            "This data was written by a newer version of LongMemory. "
            "Upgrade, or restore a backup that this version made."
        )


def require_data() -> None:
    """For commands that would otherwise report success on a mistyped folder."""
    database = Path(connection.settings_dict["NAME"])
    if connection.vendor == "sqlite" and not database.exists():
        raise NotFound(f"There is no data in {database.parent}. Name its folder with --data-dir.")


@contextmanager
def one_migrator() -> Iterator[None]:
    """Of processes that start together, one migrates and the others find nothing left to do."""
    if connection.vendor == "sqlite":
        with hold(Path(f"{connection.settings_dict['NAME']}-upgrade")):
            yield
        return
    import psycopg

    try:
        # Outside the pool, which would hide why it can't connect. Closing it frees the lock.
        holder = psycopg.connect(**connection.get_connection_params())
    except psycopg.OperationalError as error:
        cause = str(error).splitlines()[0]
        raise ImproperlyConfigured(f"Can't reach LM_DATABASE_URL: {cause}") from error
    with holder:
        holder.execute("SELECT pg_advisory_xact_lock(hashtextextended('migrate', 0))")
        yield


def disconnect() -> None:
    connection.close()
    if connection.vendor == "postgresql":
        connection.close_pool()  # type: ignore[attr-defined]
