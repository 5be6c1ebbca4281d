from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from longmemory.maintenance.backups import back_up


class Command(BaseCommand):  # It doesn't migrate, so it can run before an upgrade.
    help = "Write a checked copy of all the data, and the secret key, while the server runs."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="where to write it; must not exist")

    def handle(self, *args: Any, file: Path, **options: Any) -> str:
        back_up(target=file)
        return f"Backed up to {file} ({file.stat().st_size / 1e6:,.1f} MB)."
