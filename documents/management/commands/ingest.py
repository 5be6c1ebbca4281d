import os
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from tqdm import tqdm

from documents.readers.formats import File
from documents.services import check_size, choose_place, upload_documents
from documents.staging import Place, Stored
from longmemory.core.commands import DataCommand
from longmemory.core.errors import Invalid, TooLarge
from longmemory.tenants.actors import Actor, operator
from longmemory.tenants.modes import DEFAULT_TENANT, local_tenant_id
from longmemory.tenants.services import tenant_named


class Command(DataCommand):
    help = "Load files and folders as documents. A file that can't be read is skipped and listed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        place = parser.add_mutually_exclusive_group()
        place.add_argument("--knowledge-base", metavar="NAME", help='default: "General"')
        place.add_argument("--user-id", metavar="ID", help="load them as this user's own")
        parser.add_argument("--tenant", default=DEFAULT_TENANT, metavar="NAME")

    def handle(self, *args: Any, paths: list[Path], tenant: str, **options: Any) -> None:
        place = choose_place(options["knowledge_base"], options["user_id"])
        actor = operator(local_tenant_id() if tenant == DEFAULT_TENANT else tenant_named(tenant).pk)
        self.loaded: dict[str, Stored] = {}
        self.skipped: list[str] = []
        files = [named for path in dict.fromkeys(paths) for named in self.files_in(path)]
        for name, path in tqdm(files, unit="file", leave=False, disable=None):
            try:
                self.load(actor, place, name, path)
            except (Invalid, TooLarge, OSError) as error:
                self.skipped.append(str(error))
        self.summarise()

    def files_in(self, path: Path) -> Iterator[tuple[str, Path]]:
        """Named by their paths below the folder, so that namesakes in subfolders both stay."""
        if not path.exists():
            raise CommandError(f"{path} does not exist.")
        if not path.is_dir():
            yield path.name, path
            return
        for folder, folders, names in os.walk(path, onerror=lambda e: self.skipped.append(str(e))):
            folders[:] = visible(folders)
            files = (Path(folder, name) for name in visible(names))
            yield from ((file.relative_to(path).as_posix(), file) for file in files)

    def load(self, actor: Actor, place: Place, name: str, path: Path) -> None:
        if name in self.loaded:
            raise Invalid(f'"{path}" has the name of another file that was just loaded.')
        if not path.is_file():
            raise Invalid(f'"{name}" is not a regular file.')
        check_size(name, path.stat().st_size)
        files = [File(name, path.read_bytes())]
        (self.loaded[name],) = upload_documents(actor=actor, files=files, **place._asdict())

    def summarise(self) -> None:
        for name, (document, _) in self.loaded.items():
            if pages := ", ".join(map(str, document.pages_without_text)):
                self.stdout.write(f'"{name}" has pages without text: {pages}.')
        for cause in self.skipped:
            self.stdout.write(f"Skipped: {cause}")
        passages = sum(document.passage_count for document, _ in self.loaded.values())
        replaced = sum(stored.replaced for stored in self.loaded.values())
        self.stdout.write(
            f"Loaded {len(self.loaded):,} ({passages:,} passages, {replaced:,} replaced), "
            f"skipped {len(self.skipped):,}."
        )
        if not self.loaded:
            raise CommandError("No file was loaded.")


def visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith("."))
