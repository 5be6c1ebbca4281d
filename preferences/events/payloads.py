"""What an event says about the tastes of those in it."""

import re
from collections.abc import Iterator
from typing import Any

from preferences.fields import LONGEST_VALUE
from preferences.words import fold

SIGNAL_FIELDS = (
    *("item", "cuisine", "restaurant", "merchant", "brand"),
    *("category", "genre", "artist", "activity", "destination"),
)
SETBACK = re.compile(r"cancel|refund|return(?!ing)|complain|fail", re.IGNORECASE)


def shows_a_liking(kind: str) -> bool:
    return not SETBACK.search(kind)


def signals(payload: dict[str, Any]) -> list[tuple[str, str]]:
    """Each key and value once, however often and in whatever case the payload repeats it."""
    distinct: dict[tuple[str, str], tuple[str, str]] = {}
    for key, found in candidates(payload):
        for value in as_list(found):
            if isinstance(value, str) and len(value) <= LONGEST_VALUE and (folded := fold(value)):
                distinct.setdefault((key, folded), (key, value))
    return list(distinct.values())


def candidates(payload: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    yield from signal_fields(payload)
    for item in as_list(payload.get("items")):
        if isinstance(item, dict):
            yield "item", item.get("name")
            yield from signal_fields(item)
        else:
            yield "item", item


def signal_fields(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    return ((key, value) for key, value in record.items() if key in SIGNAL_FIELDS)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
