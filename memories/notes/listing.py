"""Listing a store by path. A page costs the same wherever it is, and whatever its folders hold."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.db import connection
from django.db.models import QuerySet

from longmemory.core.db import sql
from memories.models import Note
from memories.notes import paths

PAGE = 128

# Each step seeks the first path past the last entry, so a folder's notes are never read.
CHILDREN = """
WITH RECURSIVE walk (path, step) AS (
    SELECT MIN(path), 1 FROM memories_note WHERE store_id = %(store)s AND path >= %(low)s
    UNION ALL
    SELECT (
        SELECT MIN(path) FROM memories_note WHERE store_id = %(store)s AND path >= CASE {slash}
            WHEN 0 THEN walk.path || ' '
            ELSE substr(walk.path, 1, %(skip)s + {slash} - 1) || '0'
        END
    ), step + 1 FROM walk WHERE walk.path < %(high)s AND step < %(count)s
)
SELECT path FROM walk WHERE path < %(high)s ORDER BY step
"""


class Folder(NamedTuple):
    path: str  # Ends with "/".


class Child(NamedTuple):
    name: str  # A folder's ends with "/".
    notes: int
    size: int

    @property
    def is_folder(self) -> bool:
        return self.name.endswith("/")


def list_folder(
    notes: QuerySet[Note], store_id: int, prefix: str, *, shallow: bool, after: str, count: int
) -> list[Note | Folder]:
    """What is below `prefix` and past the entry `after`. If shallow, a folder is one entry."""
    low, high = paths.inside(prefix.removesuffix("/"))
    low = max(low, paths.past(after))
    notes = notes.filter(store_id=store_id)
    if not shallow:
        return list(notes.filter(path__gte=low, path__lt=high).order_by("path")[:count])
    entries = [entry_of(path, prefix) for path in first_paths(store_id, prefix, low, high, count)]
    by_path = {note.path: note for note in at_paths(notes, entries)}
    return [by_path.get(entry) or Folder(entry) for entry in entries]


def first_paths(store_id: int, prefix: str, low: str, high: str, count: int) -> list[str]:
    """The path of each note directly in a folder, and of the first note in each folder in it."""
    find = "instr" if connection.vendor == "sqlite" else "strpos"
    statement = CHILDREN.format(slash=f"{find}(substr(walk.path, %(skip)s + 1), '/')")
    bounds = {"store": store_id, "low": low, "high": high, "skip": len(prefix), "count": count}
    return [path for (path,) in sql.rows(statement, bounds)]


def entry_of(path: str, prefix: str) -> str:
    name, slash, _ = path.removeprefix(prefix).partition("/")
    return prefix + name + slash


def at_paths(notes: QuerySet[Note], entries: list[str]) -> Iterable[Note]:
    for some in sql.chunks(entry for entry in entries if not entry.endswith("/")):
        yield from notes.filter(path__in=some)


def children(store_id: int, folder: str) -> Iterator[Child]:
    """What is directly in a folder, in path order. It is read a page at a time."""
    prefix, (low, high) = f"{folder}/", paths.inside(folder)
    while page := first_paths(store_id, prefix, low, high, PAGE):
        entries = [entry_of(path, prefix) for path in page]
        found = totals(store_id, entries)
        yield from (Child(entry.removeprefix(prefix), *found[entry]) for entry in entries)
        if len(page) < PAGE:
            return
        low = paths.past(entries[-1])


def has_more_children(store_id: int, folder: str, count: int) -> bool:
    return len(first_paths(store_id, f"{folder}/", *paths.inside(folder), count + 1)) > count


def totals(store_id: int, entries: list[str]) -> dict[str, tuple[int, int]]:
    """The count and the size of the notes at each entry: a note, or a folder that ends with "/"."""
    # A subquery has one column, and a second subquery would read each range again.
    rows = sql.rows(
        f"WITH wanted (low, high) AS (VALUES {sql.marks(entries, '(%s, %s)')})"
        " SELECT low, (SELECT count(*) || ' ' || coalesce(sum(size), 0) FROM memories_note"
        " WHERE store_id = %s AND path >= low AND path < high) FROM wanted",
        [*(bound for entry in entries for bound in (entry, paths.past(entry))), store_id],
    )
    return {
        entry: (int(count), int(size)) for entry, both in rows for count, size in [both.split()]
    }
