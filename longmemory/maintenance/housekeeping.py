"""What the server does unasked. Every chore can be cut short and repeated, on any node."""

import fcntl
import logging
import threading
import time
from collections.abc import Callable

from django.conf import settings
from django.db import close_old_connections, connection

from documents.removal import sweep
from longmemory.core import clock
from longmemory.core.errors import DomainError
from longmemory.core.faults import explain
from longmemory.maintenance import files
from longmemory.search.erasure import PAUSE_SECONDS, purge_erased
from longmemory.search.selectors import cache
from memories.notes.history import prune_versions

logger = logging.getLogger("longmemory.housekeeping")

Chore = Callable[[], object]

DAY = 24 * 3600
LONGEST_RETRY_SECONDS = 8


def sweep_documents() -> None:
    sweep(now=clock.now())


def apply_retention() -> None:
    for _ in prune_versions(now=clock.now()):
        time.sleep(PAUSE_SECONDS)


def chores() -> dict[Chore, float]:
    """Each with the seconds between its runs."""
    on_files: dict[Chore, float] = {files.scrub: 4, files.trim_log: 1}
    on_rows: dict[Chore, float] = {purge_erased: 1, sweep_documents: 3, apply_retention: DAY}
    return on_rows | on_files if connection.vendor == "sqlite" else on_rows


def start_housekeeping() -> None:
    """Called in every worker. One keeps house, and another takes over when it ends."""
    threading.Thread(target=repeat, args=[cache.drop_erased, 10], daemon=True).start()
    threading.Thread(target=become_leader, daemon=True).start()


def become_leader() -> None:
    with (settings.CONFIG.data_dir / "housekeeping.lock").open("ab") as office:
        fcntl.flock(office, fcntl.LOCK_EX)
        # A thread each, so that a long chore delays no other.
        for chore, seconds in chores().items():
            threading.Thread(target=repeat, args=[chore, seconds], daemon=True).start()
        threading.Event().wait()


def repeat(chore: Chore, seconds: float) -> None:
    failures = 0
    while True:
        # One failure is usually a reader in the way. A lasting one is told about once a minute.
        failures = 0 if attempt(chore, quietly=failures % 8 != 2) else failures + 1
        time.sleep(min(failures, LONGEST_RETRY_SECONDS) or seconds)


def attempt(chore: Chore, *, quietly: bool = False) -> bool:
    try:
        chore()
    except Exception as error:
        cause = error.message if isinstance(error, DomainError) else explain(error)
        if not quietly:
            logger.warning("%s will be retried. %s", chore.__name__, cause, exc_info=not cause)
        connection.close()
        return False
    close_old_connections()
    return True


def tidy_up() -> None:
    """For a server that is stopping, and may not run again for a long time."""
    for chore in purge_erased, sweep_documents, files.scrub:
        attempt(chore)
