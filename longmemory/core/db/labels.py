"""The filter language of `metadata`.

Each value becomes a term: bytes that start with its name and type, and sort as the values do.
A filter is then a set or a range of terms, which a database index and Python test alike.
"""

import struct
from collections.abc import Iterator, Mapping
from hashlib import blake2b
from typing import Any, NamedTuple

import orjson
from django.db.models import Q, QuerySet

from longmemory.core.errors import Invalid

BOUNDS = ("$gt", "$gte", "$lt", "$lte")
OPERATORS = ("$eq", "$ne", *BOUNDS, "$in")
MAX_NAMES = 100
MAX_CHOICES = 200
SORTED_CHARS = 200  # A term holds this much of a string, and a hash of the rest.
PREFIX_BYTES = 9  # The name's hash, and the type.


class Condition(NamedTuple):
    """Some term is among `choices` or else in the half-open `span`. If negated, none is."""

    choices: frozenset[bytes] = frozenset()
    span: tuple[bytes, bytes] | None = None
    is_negated: bool = False

    @property
    def on_terms(self) -> Q:
        """The rows of a table with a `term` column that meet it, negation aside."""
        if self.span:
            return Q(term__gte=self.span[0], term__lt=self.span[1])
        return Q(term__in=self.choices)

    def holds(self, terms: set[bytes]) -> bool:
        if self.span:
            return any(self.span[0] <= term < self.span[1] for term in terms)
        return self.choices.isdisjoint(terms) == self.is_negated


def terms_of(metadata: Mapping[str, Any]) -> set[bytes]:
    """A term for each value, and for each item of a value that is a list."""
    return {
        term(name, each)
        for name, value in metadata.items()
        for each in ([value, *value] if isinstance(value, list) else [value])
    }


def term(name: str, value: Any) -> bytes:
    prefix = digest(name.encode())
    if isinstance(value, str):
        rest = digest(value.encode()) if len(value) > SORTED_CHARS else b""
        return prefix + b"s" + value[:SORTED_CHARS].encode() + rest
    if is_number(value):
        return prefix + b"n" + sortable(value)
    return prefix + b"j" + digest(canonical(value))


def digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=PREFIX_BYTES - 1).digest()


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def sortable(number: float) -> bytes:
    """The nearest float, then what rounding took from a 64-bit whole number."""
    nearest = float(number) + 0.0  # Adding zero turns -0.0 into 0.0.
    (bits,) = struct.unpack(">Q", struct.pack(">d", nearest))
    ordered = bits ^ (2**64 - 1 if nearest < 0 else 2**63)
    return struct.pack(">QH", ordered, int(number) - int(nearest) + 2**15)


def canonical(value: Any) -> bytes:
    """One spelling for JSON values that are equal. `true` is not 1, and 1.0 is."""
    return orjson.dumps(with_whole_numbers(value), option=orjson.OPT_SORT_KEYS)


def with_whole_numbers(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: with_whole_numbers(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(with_whole_numbers, value))
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**63
    return int(value) if is_whole else value


def parse_filter(wanted: Mapping[str, Any]) -> list[Condition]:
    """The conditions that must all hold, or `Invalid`."""
    if len(wanted) > MAX_NAMES:
        raise invalid(f"A filter has at most {MAX_NAMES} names.")
    refuse_operators(dict.fromkeys(wanted))
    return [each for name, value in wanted.items() for each in conditions(name, value)]


def conditions(name: str, test: Any) -> Iterator[Condition]:
    if not (isinstance(test, dict) and test and test.keys() <= set(OPERATORS)):
        test = {"$eq": test}
    for operator, operand in test.items():
        refuse_operators(operand)
        if operator == "$in":
            if not isinstance(operand, list) or len(operand) > MAX_CHOICES:
                raise invalid(f"$in takes a list of up to {MAX_CHOICES} values.")
            yield Condition(frozenset(term(name, each) for each in operand))
        elif operator not in BOUNDS:
            yield Condition(frozenset([term(name, operand)]), is_negated=operator == "$ne")
    if spans := [span(name, bound, test[bound]) for bound in BOUNDS if bound in test]:
        yield Condition(span=(max(low for low, _ in spans), min(high for _, high in spans)))


def span(name: str, bound: str, operand: Any) -> tuple[bytes, bytes]:
    """The terms of the operand's type that lie on the wanted side of it."""
    if not (is_number(operand) or (isinstance(operand, str) and len(operand) <= SORTED_CHARS)):
        raise invalid(f"{bound} takes a number, or a string of up to {SORTED_CHARS} characters.")
    edge = term(name, operand) + (b"\0" if bound in ("$gt", "$lte") else b"")
    lowest = edge[:PREFIX_BYTES]
    past_all = lowest[:-1] + bytes([lowest[-1] + 1])
    return (edge, past_all) if bound.startswith("$g") else (lowest, edge)


def refuse_operators(value: Any) -> None:
    """A `$` name that is compared as data would silently match nothing."""
    if isinstance(value, dict):
        if names := [name for name in value if name.startswith("$")]:
            name = next((name for name in names if name not in OPERATORS), names[0])
            raise invalid(
                f"{name[:50]} can't be used here. A name takes a value, "
                f"or an object with only these keys: {', '.join(OPERATORS)}."
            )
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            refuse_operators(each)


def invalid(message: str) -> Invalid:
    return Invalid(message, field="metadata")


def with_labels(rows: QuerySet[Any], wanted: dict[str, Any], *names: str) -> list[Any]:
    """The named fields of each row whose `metadata` passes the filter. It reads every row."""
    tests = parse_filter(wanted)
    for text in (value for value in wanted.values() if isinstance(value, str)):
        rows = rows.filter(metadata__contains=orjson.dumps(text).decode())  # Cheaper than parsing.
    return [
        row
        for metadata, *row in rows.values_list("metadata", *names)
        for terms in [terms_of({name: metadata[name] for name in wanted.keys() & metadata})]
        if all(test.holds(terms) for test in tests)
    ]
