"""LangGraph's filters.

They differ from the server's: "5" is above 4, True is 1, and an object matches in part. So the
server narrows the items by labels, never dropping a match, and `passes` decides.
"""

import math
import operator
import sys
from collections.abc import Mapping
from itertools import islice
from typing import Any

from ..calls import digest

BOUNDS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
OPERATORS = {"$eq", "$ne", *BOUNDS}
MAX_NARROWING = 20  # The filter travels in a URL.


def as_number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return None if math.isnan(number) else number


def finite(number: float) -> float:
    return max(-sys.float_info.max, min(number, sys.float_info.max))


def has_operators(wanted: Any) -> bool:
    return isinstance(wanted, dict) and any(name.startswith("$") for name in wanted)


def passes(value: Any, wanted: Any) -> bool:
    if has_operators(wanted):
        return all(compares(value, name, operand) for name, operand in wanted.items())
    if isinstance(wanted, dict):
        return isinstance(value, dict) and all(passes(value.get(k), v) for k, v in wanted.items())
    if isinstance(wanted, list | tuple):
        is_as_long = isinstance(value, list) and len(value) == len(wanted)
        return is_as_long and all(map(passes, value, wanted))
    return bool(value == wanted)


def compares(value: Any, name: str, operand: Any) -> bool:
    if name not in OPERATORS:
        raise ValueError(f"Unsupported operator: {name}")
    if name in BOUNDS:
        number = as_number(value)
        return number is not None and bool(BOUNDS[name](number, float(operand)))
    return bool(value == operand) == (name == "$eq")


def labels_of(value: Mapping[str, Any]) -> dict[str, Any]:
    """A label for each field that is a string, and one for each that reads as a number."""
    labels: dict[str, Any] = {}
    for name, each in value.items():
        if isinstance(each, str):
            labels[digest("string", name)] = digest(each)
        if (number := as_number(each)) is not None:
            labels[digest("number", name)] = finite(number)
    return labels


def narrowing(wanted: Mapping[str, Any]) -> dict[str, Any]:
    """A filter on those labels that every match passes."""
    labels: dict[str, Any] = {}
    for name, condition in islice(wanted.items(), MAX_NARROWING):
        for sign, operand in (
            condition if has_operators(condition) else {"$eq": condition}
        ).items():
            if sign == "$eq" and isinstance(operand, str):
                labels[digest("string", name)] = digest(operand)
            elif sign in ("$eq", *BOUNDS) and (number := as_number(operand)) is not None:
                inclusive = sign if sign == "$eq" else sign[:3] + "e"
                labels.setdefault(digest("number", name), {})[inclusive] = finite(number)
    return labels
