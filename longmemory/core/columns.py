"""Model fields that store and compare alike on SQLite and PostgreSQL."""

from datetime import datetime
from typing import Any

import orjson
from django.db import models

from longmemory.core import clock
from longmemory.core.ids import IdKind


class OrderedText(models.TextField):
    """Text that sorts by code point, whatever the database's locale."""

    def db_parameters(self, connection: Any) -> Any:
        collation = "C" if connection.vendor == "postgresql" else None
        return super().db_parameters(connection) | {"collation": collation}

    def db_type(self, connection: Any) -> str:
        return "text"


class JsonText(models.Field):
    """JSON kept as written. PostgreSQL's jsonb would reorder keys and refuse NUL."""

    def db_type(self, connection: Any) -> str:
        return "text"

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> Any:
        return None if value is None else orjson.loads(value)

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else orjson.dumps(value).decode()


def public_id(kind: IdKind) -> "OrderedText":
    return OrderedText("id", unique=True, default=kind, editable=False)


def timestamp() -> "models.DateTimeField[datetime, datetime]":
    return models.DateTimeField(default=clock.now, editable=False)
