"""Bringing the database up to this version's tables."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection

from longmemory.core.locks import writer_lock


def migrate() -> None:
    """Run by the server and by every command that needs the data."""
    with one_migrator():
        call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def one_migrator() -> Iterator[None]:
    """Of processes that start together, one migrates and the others find nothing left to do."""
    if connection.vendor == "sqlite":
        with writer_lock(connection.settings_dict["NAME"]):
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
