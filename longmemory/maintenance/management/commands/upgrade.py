from typing import Any

from django.core.management import BaseCommand

from longmemory.core.db.schema import migrate, require_data


class Command(BaseCommand):
    help = "Migrate the data and rebuild the index if they need it, as the server does at start."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> str:
        require_data()
        migrate()
        return "The data is up to date."
