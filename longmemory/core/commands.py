from typing import Any

from django.core.management import BaseCommand, CommandError

from longmemory.core.db.schema import migrate
from longmemory.core.errors import DomainError


class DataCommand(BaseCommand):
    """A command that works on a fresh data folder too, and explains a refusal in one line."""

    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            migrate()
            return super().execute(*args, **options)
        except DomainError as error:
            raise CommandError(error) from error
