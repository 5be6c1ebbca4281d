"""Upkeep of SQLite's files, through the scrubber's process. PostgreSQL looks after its own."""

import threading
from pathlib import Path
from subprocess import Popen

from django.db import connection
from django.db.models import Max

from longmemory.core.db.transactions import writing
from longmemory.core.errors import Unavailable
from longmemory.core.models import ScrubRequest
from longmemory.core.processes import start_module
from longmemory.maintenance.sqlite import scrubber
from longmemory.maintenance.sqlite.log import Log


class ScrubberProcess:
    """Started when first needed, and kept, because it remembers which pages are clean."""

    def __init__(self) -> None:
        self.child: Popen[str] | None = None
        self.lock = threading.Lock()

    def run(self, task: str) -> None:
        with self.lock:
            if not self.child or self.child.poll() is not None:
                self.child = start_module(scrubber.__name__, database_file(), text=True)
            assert self.child.stdin and self.child.stdout
            print(task, file=self.child.stdin, flush=True)
            answer = self.child.stdout.readline() or "The scrubber's process ended."
        if failure := answer.strip():
            raise Unavailable(failure)

    def stop(self) -> None:
        with self.lock:
            if self.child:
                self.child.communicate()
                self.child = None


process = ScrubberProcess()


def database_file() -> Path:
    return Path(connection.settings_dict["NAME"])


def scrub() -> None:
    """Clear the files of all that has been erased so far, if anything has."""
    if not (newest := ScrubRequest.objects.aggregate(id=Max("id"))["id"]):
        return
    try:
        process.run("scrub")
    except Unavailable as error:
        raise Unavailable(f"Erased text is not yet cleared from the files. {error}") from error
    with writing():
        ScrubRequest.objects.filter(id__lte=newest).delete()


def trim_log() -> None:
    """SQLite restarts its log only at a moment with no reader, which a busy server never has."""
    if Log(database_file()).is_long():
        process.run("trim")
