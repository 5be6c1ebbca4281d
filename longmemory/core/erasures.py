"""Telling an app that keeps copies of others' text, such as the search log, what was erased."""

from collections.abc import Callable, Iterable
from typing import NamedTuple


class Erased(NamedTuple):
    tenant_id: int
    owner_name: str | None
    ids: Iterable[str] | None
    texts: Iterable[str]


listeners: list[Callable[[Erased], None]] = []  # An app adds its own in `AppConfig.ready()`.


def report_erased(
    tenant_id: int,
    ids: Iterable[str],
    *,
    owner_name: str | None = None,
    texts: Iterable[str] = (),
) -> None:
    """Call in the transaction that erases, once it has its locks.

    `ids` are the public ids of notes, stores, documents or events. Give `owner_name` if only that
    owner could read them. `ids` and `texts` are read only if needed, so a queryset costs nothing.
    """
    for listener in listeners:
        listener(Erased(tenant_id, owner_name, ids, texts))


def report_owner_erased(tenant_id: int, owner_name: str) -> None:
    """As `report_erased`, for an erasure that any of an owner's searches may have touched."""
    for listener in listeners:
        listener(Erased(tenant_id, owner_name, None, ()))
