"""An imported row keeps its id, unless someone else's row has it. Then it is remapped.

A remapped id is the same each time, so that a second import knows the row again.
"""

from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Model
from django.utils.crypto import salted_hmac

from longmemory.core.ids import IdKind

CLAIMING = "imported ids"  # The lock key of a write that takes such ids.


class ImportedIds(NamedTuple):
    kind: IdKind
    model: type[Model]
    column: str
    holder_column: str  # Says whose a row is, such as its store.

    def choose(self, holder: Model, wanted: Collection[str]) -> dict[str, str]:
        """For each id, the one that the holder has it under, or else a free one."""
        options = {given: (given, remapped_id(holder, given)) for given in wanted}
        candidates = [option for pair in options.values() for option in pair]
        rows = self.model._default_manager.filter(**{f"{self.column}__in": candidates})
        holders = dict(rows.values_list(self.column, self.holder_column).distinct())
        return {given: self.best(pair, holders, holder) for given, pair in options.items()}

    def best(self, options: tuple[str, str], holders: dict[str, int], holder: Model) -> str:
        own = [option for option in options if holders.get(option) == holder.pk]
        free = [option for option in options if option not in holders]
        return (own or free or [self.kind()])[0]


def remapped_id(holder: Model, given: str) -> str:
    keyed = salted_hmac(CLAIMING, f"{holder.pk}:{given}", algorithm="sha256")
    return given[:-20] + keyed.hexdigest()[:20]
