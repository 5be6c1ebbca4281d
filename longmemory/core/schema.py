"""Bringing the database up to this version's tables."""

from django.core.management import call_command


def migrate() -> None:
    """Run by the server and by every command that needs the data."""
    call_command("migrate", verbosity=0, skip_checks=True)
