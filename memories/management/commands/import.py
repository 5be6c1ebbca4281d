from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from tqdm import tqdm

from longmemory.core.commands import DataCommand
from longmemory.core.errors import DomainError, Invalid
from longmemory.tenants.actors import Actor
from longmemory.tenants.modes import DEFAULT_TENANT
from longmemory.tenants.owners import check_name
from longmemory.tenants.services import operator_in
from memories.imports.services import Summary, import_file


class Command(DataCommand):
    help = "Import an export of ChatGPT, Claude, mem0 or LongMemory. A second run adds nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="JSON or ZIP")
        parser.add_argument("--user-id", required=True, metavar="NAME", help="whose it becomes")
        parser.add_argument("--tenant", default=DEFAULT_TENANT, metavar="NAME")

    def handle(self, *, files: list[Path], user_id: str, tenant: str, **options: Any) -> None:
        try:
            check_name(user_id)
        except Invalid as error:
            raise CommandError(f"--user-id: {error.message}") from None
        actor = operator_in(tenant)
        for path in files:
            try:
                first, *rest = load(actor, user_id, path).lines()
            except OSError as error:
                raise CommandError(f"{path}: {error.strerror or error}.") from None
            except DomainError as error:
                raise CommandError(f"{path}: {error.message}") from None
            self.stdout.write("\n  ".join([f"{path}: {first}", *rest]))


def load(actor: Actor, user_id: str, path: Path) -> Summary:
    with (
        path.open("rb") as file,
        tqdm(desc=f"Reading {path.name}", unit=" texts", leave=False, disable=None) as bar,
    ):

        def progress(more: int, total: int) -> None:
            bar.desc, bar.total = "Saving", total
            bar.update(more)

        return import_file(actor=actor, owner_name=user_id, file=file, progress=progress)
