"""A scope of the index, with the rows that it is made from."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from django.db.models import QuerySet

from longmemory.search.services import Item


class IndexedSource(NamedTuple):
    label: str  # Holds no user's text.
    scope_id: int
    lock_key: str
    rows: QuerySet[Any]
    to_items: Callable[[QuerySet[Any]], Iterable[Item]]  # As the app indexes them on a write.

    def refs(self) -> set[int]:
        return set(self.rows.values_list("pk", flat=True))

    def select(self, refs: list[int]) -> QuerySet[Any]:
        # By id alone: given the source's filter too, SQLite would walk all of it for each batch.
        return QuerySet[Any](self.rows.model).filter(pk__in=refs).order_by("pk")

    def items(self, refs: list[int]) -> list[Item]:
        return list(self.to_items(self.select(refs)))
