"""Upkeep of SQLite's files. PostgreSQL looks after its own."""

import os
import subprocess
import sys
from pathlib import Path

from django.db import connection
from django.db.models import Max

from longmemory.core.db.locks import writer_lock
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Unavailable
from longmemory.core.models import ScrubRequest
from longmemory.maintenance import pages

LONGEST_LOG_BYTES = 32 * 2**20


def database_file() -> Path:
    return Path(connection.settings_dict["NAME"])


def scrub() -> None:
    """Clear the files of all that has been erased so far, if anything has."""
    if not (newest := ScrubRequest.objects.aggregate(id=Max("id"))["id"]):
        return
    child = subprocess.run(
        [sys.executable, "-P", "-m", pages.__name__, database_file()],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
    )
    if child.returncode:
        raise Unavailable(f"Erased text is not yet cleared from the files. {child.stderr}".strip())
    with writing():
        ScrubRequest.objects.filter(id__lte=newest).delete()


def trim_log() -> None:
    """SQLite reuses its log only at a moment with no reader, which a busy server never has."""
    log = pages.log_of(database_file())
    if log.exists() and log.stat().st_size > LONGEST_LOG_BYTES:
        with pages.connect(database_file()) as own, writer_lock(database_file()):
            pages.empty_log(own)
