import os
from typing import Any

from django.contrib.auth.management.commands import createsuperuser
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.management import CommandError

from longmemory.core.commands import DataCommand


class Command(DataCommand, createsuperuser.Command):
    help = "Make a staff account that may do everything in the console."

    def handle(self, *args: Any, **options: Any) -> Any:
        """Django checks only a password that is typed at its prompt."""
        password = os.environ.get("DJANGO_SUPERUSER_PASSWORD")
        name = options["username"] or os.environ.get("DJANGO_SUPERUSER_USERNAME", "")
        if password is not None and not options["interactive"]:
            try:
                validate_password(password, User(username=name))
            except ValidationError as error:
                raise CommandError(" ".join(error.messages)) from None
        return super().handle(*args, **options)
