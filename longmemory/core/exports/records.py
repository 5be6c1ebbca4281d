"""The records of an export: JSON objects, each of a type that names its serializer."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from django.db.models import QuerySet

from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.errors import Invalid
from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict, represented, validated

Record = dict[str, Any]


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
