from typing import Any

from django.core.management import BaseCommand, CommandError

from longmemory.core.db.schema import migrate, require_data
from longmemory.maintenance.verification import find_faults


class Command(BaseCommand):
    help = "Report damage, and an index that disagrees with its texts. Exits 1 on a fault."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> str:
        require_data()
        migrate()
        count = 0
        for fault in find_faults():
            self.stdout.write(fault)
            count += 1
        if count:
            raise CommandError(f"Faults found: {count:,}.")
        return "No faults found."
