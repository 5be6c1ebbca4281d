from typing import Any

from longmemory.core.commands import DataCommand
from longmemory.maintenance.progress import progress_bar
from longmemory.maintenance.registry import indexed_sources
from longmemory.maintenance.reindexing import reindex


class Command(DataCommand):
    help = "Rebuild the search index from the stored texts, while the server runs."

    def handle(self, *args: Any, **options: Any) -> str:
        sources = indexed_sources()
        total = sum(source.rows.count() for source in sources)
        with progress_bar("Reindexing", total, "texts") as progress:
            for count in reindex(sources):
                progress.update(count)
        return f"Reindexed {total:,} texts."
