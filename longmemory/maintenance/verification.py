"""Look for damage. Each check reads one state of the database, so the server can keep running."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from django.db import DatabaseError, connection

from longmemory.core.db import sql
from longmemory.core.db.transactions import reading
from longmemory.core.faults import DAMAGED, explain
from longmemory.maintenance import registry
from longmemory.maintenance.reindexing import BATCH
from longmemory.maintenance.sources import IndexedSource
from longmemory.search import services as index

Faults = Iterator[str]


def find_faults() -> Faults:
    if connection.vendor == "sqlite":
        yield from run_check("The database file", file_faults)
    for subject, check in registry.checks.items():
        yield from run_check(subject, check)
    yield from run_check("The index", index_faults)


def run_check(subject: str, check: Callable[[], Iterable[str]]) -> Faults:
    try:
        yield from check()
    except DatabaseError as error:
        if explain(error) != DAMAGED:
            raise
        yield f"{subject} is damaged, and can't be read to its end."


def file_faults() -> Faults:
    for (verdict,) in sql.rows("PRAGMA integrity_check(20)"):
        if verdict != "ok":
            yield f"The database file is damaged: {' '.join(verdict.split())}"
    orphans = 'SELECT "table", parent, count(*) FROM pragma_foreign_key_check GROUP BY 1, 2'
    for table, parent, count in sql.rows(orphans):
        yield f"{count:,} rows of {table} name a row of {parent} that is missing."


def index_faults() -> Faults:
    for source in registry.indexed_sources():
        for fault in run_check("is unreadable: it", partial(source_faults, source)):
            yield f"{source.label}: its index {fault}. `longmemory reindex` rebuilds it."


def source_faults(source: IndexedSource) -> Faults:
    stale = 0
    with reading():
        yield from index.faults(source.scope_id)
        strays = index.refs(source.scope_id) - source.refs()
    for refs in sql.chunks(sorted(source.refs()), BATCH):
        with reading():
            stale += len(index.stale_refs(source.scope_id, source.items(refs)))
    if strays:
        yield f"holds {len(strays):,} texts that are gone"
    if stale:
        yield f"lacks or misreads {stale:,} texts"
