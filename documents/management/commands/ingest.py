from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from tqdm import tqdm

from documents import removal
from documents.folders import Ingest
from documents.readers.formats import SUPPORTED
from documents.services import check_encoding, choose_place
from longmemory.core.commands import DataCommand
from longmemory.maintenance import deletion
from longmemory.tenants.modes import DEFAULT_TENANT
from longmemory.tenants.services import operator_in


class Command(DataCommand):
    help = "Load files and folders as documents. A file that can't be read is skipped and listed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        place = parser.add_mutually_exclusive_group()
        place.add_argument("--knowledge-base", metavar="NAME", help='default: "General"')
        place.add_argument("--user-id", metavar="ID", help="load them as this user's own")
        parser.add_argument("--tenant", default=DEFAULT_TENANT, metavar="NAME")
        parser.add_argument("--encoding", help="of the text files; default: detected for each")
        parser.add_argument(
            "--sync",
            action="store_true",
            help="skip unchanged files, and remove the documents whose files have left the folder",
        )
        parser.add_argument("--dry-run", action="store_true", help="only list what would change")

    def handle(self, *args: Any, paths: list[Path], tenant: str, **options: Any) -> None:
        place = choose_place(options["knowledge_base"], options["user_id"])
        actor = operator_in(tenant)
        encoding = options["encoding"] and check_encoding(options["encoding"])
        run = Ingest(actor, place, options["sync"], options["dry_run"], encoding)
        files = [found for path in dict.fromkeys(paths) for found in run.files_in(path)]
        for found in tqdm(files, unit="file", leave=False, disable=None):
            run.load(found)
        for path in dict.fromkeys(paths) if run.sync else ():
            run.remove_missing(path, files)
        if not run.dry_run:
            deletion.finish(removal.pending_deletions)  # There may be no server to do it.
        self.summarise(run)
        if not (run.loaded or run.unchanged or run.removed):
            raise CommandError("No file was loaded.")

    def summarise(self, run: Ingest) -> None:
        for name, stored in run.loaded.items():
            if stored is None:
                self.stdout.write(f"Would load: {name}")
            elif pages := ", ".join(map(str, stored.document.pages_without_text)):
                self.stdout.write(f'"{name}" has pages with no text, or garbled text: {pages}.')
        for name in run.removed:
            self.stdout.write(f"{'Would remove' if run.dry_run else 'Removed'}: {name}")
        for cause in run.skipped:
            self.stdout.write(f"Skipped: {cause}".removesuffix(f" {SUPPORTED}."))
        if any(SUPPORTED in cause for cause in run.skipped):
            self.stdout.write(f"{SUPPORTED}.")
        self.stdout.write(totals(run))


def totals(run: Ingest) -> str:
    loaded, removed, skipped = (f"{len(each):,}" for each in (run.loaded, run.removed, run.skipped))
    unchanged = f" {len(run.unchanged):,} unchanged." if run.sync else ""
    if run.dry_run:
        return f"Would load {loaded}, remove {removed} and skip {skipped}.{unchanged}"
    stored = list(filter(None, run.loaded.values()))
    passages = sum(each.document.passage_count for each in stored)
    replaced = sum(each.replaced for each in stored)
    removals = f", removed {removed}" if run.sync else ""
    details = f"({passages:,} passages, {replaced:,} replaced)"
    return f"Loaded {loaded} {details}{removals}, skipped {skipped}.{unchanged}"
