from typing import Any

from tqdm import tqdm

from longmemory.core.commands import DataCommand
from longmemory.maintenance.reindexing import reindex
from longmemory.maintenance.sources import indexed_sources


class Command(DataCommand):
    help = "Rebuild the search index from the stored texts, while the server runs."

    def handle(self, *args: Any, **options: Any) -> str:
        every = indexed_sources()
        total = sum(source.rows.count() for source in every)
        with tqdm(total=total, unit=" texts", mininterval=1) as progress:
            for count in reindex(every):
                progress.update(count)
        return f"Reindexed {total:,} texts."
