from django.contrib.auth.management.commands import createsuperuser

from longmemory.core.commands import DataCommand


class Command(DataCommand, createsuperuser.Command):
    help = "Make a staff account that may do everything in the console."
