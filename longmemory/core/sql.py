"""Plain SQL for the hot paths, where the ORM costs ten times what the statement does."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from datetime import UTC, datetime
from itertools import islice
from typing import Any, TypeVar

from django.db import connection

T = TypeVar("T")


def rows(
    statement: str, parameters: Sequence[Any] | Mapping[str, Any] = ()
) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return list(cursor.fetchall())


def row(statement: str, parameters: Sequence[Any] = ()) -> tuple[Any, ...] | None:
    found = rows(statement, parameters)
    return found[0] if found else None


def execute(statement: str, parameters: Sequence[Any] = ()) -> int:
    """Run a statement and return how many rows it changed."""
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return int(cursor.rowcount)


def execute_many(statement: str, parameters: Sequence[Sequence[Any]]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(statement, parameters)


def marks(values: Sized, mark: str = "%s") -> str:
    """Placeholders for `IN (...)` or `VALUES`."""
    return ", ".join([mark] * len(values))


def to_column(instant: datetime | None) -> Any:
    """A time as a parameter, in the form that the ORM stores."""
    return connection.ops.adapt_datetimefield_value(instant)


def from_column(value: datetime) -> datetime:
    """A time from a row. SQLite's are in UTC without saying so."""
    return value if value.tzinfo else value.replace(tzinfo=UTC)


def chunks(values: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Runs short enough for one statement's parameters, or for one short transaction."""
    remaining = iter(values)
    while chunk := list(islice(remaining, size)):
        yield chunk
