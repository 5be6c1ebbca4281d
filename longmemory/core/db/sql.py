"""Plain SQL for the hot paths, where the ORM costs ten times what the statement does."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import Any, TypeVar

from django.db import connection, connections, models

T = TypeVar("T")

STORED_AS_GIVEN = (models.TextField, models.IntegerField, models.BooleanField, models.ForeignKey)


def rows(
    statement: str, parameters: Sequence[Any] | Mapping[str, Any] = ()
) -> list[tuple[Any, ...]]:
    database = connections["default"]
    # Django's wrapper costs as much as a small statement. It is needed to connect and to log.
    wrapped = database.connection is None or database.queries_logged
    with database.wrap_database_errors:
        cursor = database.cursor() if wrapped else database.create_cursor()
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


def insert(instances: Sequence[models.Model]) -> None:
    """`bulk_create` for a model with an automatic key, at a third of the cost."""
    for some in chunks(instances):
        meta = some[0]._meta
        fields = [field for field in meta.concrete_fields if not field.primary_key]
        values = zip(*(column(field, some) for field in fields), strict=True)
        keys = rows(
            f"INSERT INTO {meta.db_table} ({', '.join(str(field.column) for field in fields)})"
            f" VALUES {marks(some, f'({marks(fields)})')} RETURNING id",
            [value for row in values for value in row],
        )
        # Keys rise in the order of the values, but RETURNING promises no order.
        for instance, (key,) in zip(some, sorted(keys), strict=True):
            instance.pk, instance._state.adding, instance._state.db = key, False, "default"


def update(instances: Sequence[models.Model], names: Sequence[str]) -> None:
    """`bulk_update` without its CASE expressions, which cost more than a save for each row."""
    for some in chunks(instances):
        meta = some[0]._meta
        fields = [field for field in meta.concrete_fields if field.name in names]
        settings = ", ".join(f"{field.column} = %s" for field in fields)
        values = zip(*(column(field, some) for field in (*fields, meta.pk)), strict=True)
        execute_many(f"UPDATE {meta.db_table} SET {settings} WHERE id = %s", list(values))


def column(field: models.Field, instances: Sequence[models.Model]) -> Iterable[Any]:
    values = map(attrgetter(field.attname), instances)
    if isinstance(field, STORED_AS_GIVEN):
        return values
    if isinstance(field, models.DateTimeField):
        return map(connection.ops.adapt_datetimefield_value, values)
    return map(partial(field.get_db_prep_save, connection=connections["default"]), values)


def marks(values: Sized, mark: str = "%s") -> str:
    """Placeholders for `IN (...)` or `VALUES`."""
    return ", ".join([mark] * len(values))


def to_column(instant: datetime | None) -> Any:
    """A time as a parameter, in the form that the ORM stores."""
    return connection.ops.adapt_datetimefield_value(instant)


def from_column(value: datetime) -> datetime:
    """A time from a row. SQLite's are in UTC without saying so. `replace` is thrice as slow."""
    return value if value.tzinfo else datetime.combine(value, value.time(), UTC)


def stamp(value: datetime) -> str:
    """`clock.stamp` of a time from a row, which both databases give in UTC."""
    return value.isoformat("T", "milliseconds")[:23] + "Z"


def chunks(values: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Runs short enough for one statement's parameters, or for one short transaction."""
    remaining = iter(values)
    while chunk := list(islice(remaining, size)):
        yield chunk


def text_chunks(
    values: Iterable[T], length: Callable[[T], int], size: int = 200, chars: int = 200_000
) -> Iterator[list[T]]:
    """Runs that also hold little enough text for one short transaction."""
    chunk: list[T] = []
    held = 0
    for value in values:
        more = length(value)
        if chunk and held + more > chars:
            yield chunk
            chunk, held = [], 0
        chunk.append(value)
        held += more
        if len(chunk) == size:
            yield chunk
            chunk, held = [], 0
    if chunk:
        yield chunk
