"""Rebuild an index that another text analysis built, before anything uses it.

Old entries are deleted unread, since their layout may differ. A rebuild that is cut short goes on
at the next start with the texts that are still missing.
"""

from django.db import DEFAULT_DB_ALIAS
from django.db.models import BinaryField, QuerySet
from django.db.models.functions import Substr

from longmemory.core.db import sql
from longmemory.core.db.locks import refuse_if_served
from longmemory.core.db.schema import is_migrated
from longmemory.core.db.transactions import writing
from longmemory.index.models import Scope, analysis_stamp
from longmemory.maintenance.models import IndexBuild
from longmemory.maintenance.progress import progress_bar
from longmemory.maintenance.registry import indexed_sources
from longmemory.maintenance.reindexing import rebuild, recreate_postings
from longmemory.search import services as index
from longmemory.search.text.analysis import built_by

BATCH = 200


def is_up_to_date(database: str = DEFAULT_DB_ALIAS) -> bool:
    """Whether this version can use the data as it is."""
    return is_migrated(database) and is_index_current(database)


def is_index_current(database: str = DEFAULT_DB_ALIAS) -> bool:
    outdated = IndexBuild.objects.exclude(built_by=built_by(), complete=True)
    return not any(rows.using(database).exists() for rows in (outdated, foreign_scopes()))


def foreign_scopes() -> QuerySet[Scope]:
    """A node that goes on running another version after a rebuild can still make new scopes."""
    stamp = Substr("key", 1, len(analysis_stamp()), output_field=BinaryField())
    return Scope.objects.alias(stamp=stamp).exclude(stamp=analysis_stamp())


def upgrade_index() -> None:
    new_database = {"built_by": built_by(), "complete": True}
    build, _ = IndexBuild.objects.get_or_create(defaults=new_database)
    if is_index_current():
        return
    refuse_if_served()
    if build.built_by != built_by():
        IndexBuild.objects.update(built_by="")  # So that no version uses it half cleared.
        clear(Scope.objects.all())
        recreate_postings()
    IndexBuild.objects.update(built_by=built_by(), complete=False)
    clear(foreign_scopes())
    add_missing_texts()
    IndexBuild.objects.update(complete=True)


def clear(scopes: QuerySet[Scope]) -> None:
    for scope_ids in sql.chunks(list(scopes.values_list("pk", flat=True)), BATCH):
        with writing():
            for scope_id in scope_ids:
                index.clear_scope(scope_id)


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
