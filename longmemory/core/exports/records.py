"""The records of an export: JSON objects, each of a type that names its serializer."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, TypeVar

from django.db.models import QuerySet

from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.errors import Invalid
from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict, represented, validated

Record = dict[str, Any]
T = TypeVar("T")
BATCH, BATCH_CHARS = 200, 200_000


class Instant(fields.Moment):
    def clean(self, text: str) -> datetime:
        return clock.start_of(super().clean(text), UTC)

    def to_representation(self, value: Any) -> str:
        return clock.stamp(value)


class RecordTypes:
    def __init__(self, **serializers: type[Strict]) -> None:
        self.serializers = serializers

    def write(self, kind: str, instance: Any) -> Record:
        return {"type": kind, **represented(self.serializers[kind], instance)}

    def read(self, record: Record) -> tuple[str, Record]:
        """The record's type and its validated fields."""
        kind = (given := dict(record)).pop("type", None)
        if not isinstance(kind, str) or kind not in self.serializers:
            raise Invalid(f"Must be one of {', '.join(self.serializers)}.", field="type")
        return kind, validated(self.serializers[kind], given)


def oldest_first(rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
    """The rows, a hundred at a time. Only ids are sorted: SQLite would hold whole rows to sort."""
    for ids in sql.chunks(rows.order_by("pk").values_list("pk", flat=True).iterator(), 100):
        yield rows.model._base_manager.filter(pk__in=ids).order_by("pk")


def in_batches(items: Iterable[T], length: Callable[[T], int]) -> Iterator[list[T]]:
    """Runs of items, few and short enough to import in one brief transaction."""
    batch, chars = [], 0
    for item in items:
        batch.append(item)
        chars += length(item)
        if len(batch) == BATCH or chars > BATCH_CHARS:
            yield batch
            batch, chars = [], 0
    if batch:
        yield batch
