from typing import Any

from django.core.management import CommandError, CommandParser
from tqdm import tqdm

from longmemory.core import clock
from longmemory.core.commands import DataCommand
from memories.notes.history import prune_versions


class Command(DataCommand):
    help = "Delete old versions of notes. A note that still exists keeps its two newest."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--days", type=int, help="keep this many days, instead of each tenant's retention"
        )
        parser.add_argument("--dry-run", action="store_true", help="count, and delete nothing")

    def handle(self, *, days: int | None, dry_run: bool, **options: Any) -> str:
        if days is not None and days < 0:
            raise CommandError("--days must be 0 or more.")
        total = 0
        with tqdm(unit=" versions", delay=1, leave=False) as progress:
            for count in prune_versions(now=clock.now(), days=days, dry_run=dry_run):
                total += count
                progress.update(count)
        return f"{'Would delete' if dry_run else 'Deleted'} {total:,} version{'s' * (total != 1)}."
