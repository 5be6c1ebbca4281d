from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandParser

from longmemory.maintenance.backups import restore


class Command(BaseCommand):
    help = "Load a backup into an empty data folder."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="what `backup` wrote")

    def handle(self, *args: Any, file: Path, **options: Any) -> str:
        restore(source=file)
        return f"Restored {file} to {settings.CONFIG.data_dir}."
