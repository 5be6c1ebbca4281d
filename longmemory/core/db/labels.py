"""Finding rows by the caller's own labels, which they keep in `metadata`."""

from typing import Any

import orjson
from django.db.models import QuerySet


def with_labels(rows: QuerySet[Any], wanted: dict[str, Any], *names: str) -> list[Any]:
    """The named fields of each row whose metadata has all the wanted values (one or more)."""
    # The text of one pair narrows the rows cheaply; the comparison below decides.
    key, value = next(iter(wanted.items()))
    fragment = orjson.dumps({key: value})[1:-1] if isinstance(value, str) else orjson.dumps(key)
    candidates = rows.filter(metadata__contains=fragment.decode()).values_list("metadata", *names)
    return [row[1:] for row in candidates if has_labels(row[0], wanted)]


def has_labels(labels: dict[str, Any], wanted: dict[str, Any]) -> bool:
    return all(key in labels and same(labels[key], value) for key, value in wanted.items())


def same(one: Any, other: Any) -> bool:
    """Equality as JSON has it, where `true` is not 1."""
    if one != other:
        return False
    if isinstance(one, dict):
        return has_labels(one, other)
    if isinstance(one, list):
        return all(map(same, one, other))
    return isinstance(one, bool) == isinstance(other, bool)
