"""Rebuild an index that another text analysis built, before anything uses it.

Old entries are deleted unread, since their layout may differ. A rebuild that is cut short goes on
at the next start with the texts that are still missing.
"""

from django.db import DEFAULT_DB_ALIAS

from longmemory.core.db import sql
from longmemory.core.db.locks import refuse_if_served
from longmemory.core.db.schema import is_migrated
from longmemory.core.db.transactions import writing
from longmemory.index.models import Scope
from longmemory.maintenance.models import IndexBuild
from longmemory.maintenance.progress import progress_bar
from longmemory.maintenance.registry import indexed_sources
from longmemory.maintenance.reindexing import rebuild, recreate_postings
from longmemory.search import services as index
from longmemory.search.text.analysis import built_by

BATCH = 200


def is_up_to_date(database: str = DEFAULT_DB_ALIAS) -> bool:
    """Whether this version can use the data as it is."""
    builds = IndexBuild.objects.using(database)
    return is_migrated(database) and not builds.exclude(built_by=built_by(), complete=True)


def upgrade_index() -> None:
    if not (build := IndexBuild.objects.first()):  # A new database.
        IndexBuild.objects.create(built_by=built_by(), complete=True)
    elif build.built_by != built_by() or not build.complete:
        refuse_if_served()
        if build.built_by != built_by():
            clear_index()
        add_missing_texts()
        IndexBuild.objects.update(complete=True)


def clear_index() -> None:
    IndexBuild.objects.update(built_by="", complete=False)  # No version can use it half cleared.
    for scope_ids in sql.chunks(list(Scope.objects.values_list("pk", flat=True)), BATCH):
        with writing():
            for scope_id in scope_ids:
                index.clear_scope(scope_id)
    recreate_postings()
    IndexBuild.objects.update(built_by=built_by())


def add_missing_texts() -> None:
    sources = indexed_sources()
    total = sum(source.rows.count() for source in sources)
    with progress_bar("Rebuilding the search index", total, "texts") as progress:
        for source in sources:
            done = index.refs(source.scope_id)
            progress.update(len(done))
            for refs in sql.chunks(sorted(source.refs() - done), BATCH):
                rebuild(source, refs)
                progress.update(len(refs))
