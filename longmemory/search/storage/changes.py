"""What a process's copy of a scope lacks, and what it holds that is gone."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from longmemory.search.arrays import Ints, Mask
from longmemory.search.storage import tables
from longmemory.search.storage.tables import Rows, ScopeState


class Changes(NamedTuple):
    kept: Mask  # of the copy's entries
    new: Iterable[Rows]


def changes(ids: Ints, old: ScopeState | None, scope: ScopeState) -> Changes:
    """Forwards or, for a reader whose snapshot is older than another thread's, backwards.

    `ids` are those of the copy's entries, which were the scope's in the state `old`.
    """
    if old is None or old.key != scope.key:
        return Changes(np.zeros(len(ids), bool), tables.rows_in(scope.ids))
    added = tables.rows_in(scope.ids[old.next_serial :])
    if scope.removed == old.removed:
        return Changes(ids < scope.ids.stop, added)
    if (gone := tables.last_removed(scope, scope.removed - old.removed)) is not None:
        return Changes(~np.isin(ids, gone), added)
    live = tables.all_ids(scope.id)
    missing = np.setdiff1d(live[live < min(old.ids.stop, scope.ids.stop)], ids, assume_unique=True)
    return Changes(np.isin(ids, live), chain(tables.chunks_of(missing), added))
