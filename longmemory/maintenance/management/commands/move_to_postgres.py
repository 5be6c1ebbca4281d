from typing import Any

from django.conf import settings

from longmemory.config import SECRET_FILE
from longmemory.core.commands import DataCommand
from longmemory.index.models import Entry
from longmemory.maintenance.moving import SOURCE, count_rows, move, opened_source
from longmemory.maintenance.progress import progress_bar


class Command(DataCommand):
    help = "Copy the data folder's SQLite database into the empty one at LM_DATABASE_URL."

    def handle(self, *args: Any, **options: Any) -> None:
        config = settings.CONFIG
        with opened_source(config.data_dir):
            before = count_rows(SOURCE)
            steps = sum(before.values()) + before[Entry]  # An entry is copied, then posted.
            with progress_bar("Moving", steps, "rows") as progress:
                move(before, progress.update)
        self.stdout.write(f"{'Table':36} {'SQLite':>12} {'PostgreSQL':>12}")
        for model, count in count_rows("default").items():
            self.stdout.write(f"{model._meta.db_table:36} {before[model]:12,} {count:12,}")
        secret = "the one in use" if config.secret_key else config.data_dir / SECRET_FILE
        self.stdout.write(f"Moved. Give every node the same LM_SECRET_KEY: {secret}.")
