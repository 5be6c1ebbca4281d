from typing import Any

from tqdm import tqdm

from longmemory.core.commands import DataCommand
from longmemory.operations.reindexing import reindex
from longmemory.operations.shelves import shelves


class Command(DataCommand):
    help = "Rebuild the search index from the stored texts, while the server runs."

    def handle(self, *args: Any, **options: Any) -> str:
        every = shelves()
        total = sum(shelf.rows.count() for shelf in every)
        with tqdm(total=total, unit=" texts", mininterval=1) as progress:
            for count in reindex(every):
                progress.update(count)
        return f"Reindexed {total:,} texts."
