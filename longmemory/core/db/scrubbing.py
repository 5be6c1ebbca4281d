import threading

from django.db import connection

from longmemory.core.models import ScrubRequest

requested_here = threading.Event()


def request_scrub() -> None:
    """Have housekeeping clear the files of deleted text. Call in the transaction that deletes."""
    if connection.vendor == "sqlite":
        ScrubRequest.objects.create()
        requested_here.set()
