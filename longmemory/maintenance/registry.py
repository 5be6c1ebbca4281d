"""What maintenance needs from the apps. Each adds its own in `AppConfig.ready()`."""

from collections.abc import Callable, Iterable

from longmemory.maintenance.deletion import Deletion
from longmemory.maintenance.sources import IndexedSource

Chore = Callable[[], object]

# Each with the seconds between its runs. A chore may be cut short or repeated, on any node.
chores: dict[Chore, float] = {}

# Each finds the app's scopes of the index, for rebuilding and verifying them.
sources: list[Callable[[], Iterable[IndexedSource]]] = []

# Each finds rows that are hidden and not yet deleted, for housekeeping to finish.
deletions: list[Callable[[], Iterable[Deletion]]] = []

# For `verify`: a subject, such as "The table of notes", and a function that describes its faults.
checks: dict[str, Callable[[], Iterable[str]]] = {}


def indexed_sources() -> list[IndexedSource]:
    return [source for find in sources for source in find()]


def pending_deletions() -> list[Deletion]:
    return [deletion for find in deletions for deletion in find()]
