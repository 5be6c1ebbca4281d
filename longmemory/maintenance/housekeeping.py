"""The server's background work. Every chore can be cut short and repeated, on any node."""

import logging
import threading
import time

from django.conf import settings
from django.db import close_old_connections, connection

from longmemory.core import metrics
from longmemory.core.db.locks import hold
from longmemory.core.errors import DomainError
from longmemory.core.faults import explain
from longmemory.core.models import ScrubRequest
from longmemory.maintenance import deletion, files, registry
from longmemory.maintenance.registry import Chore
from longmemory.search.selectors import cache

logger = logging.getLogger("longmemory.housekeeping")

LONGEST_RETRY_SECONDS = 8


def finish_deletions() -> None:
    deletion.finish(registry.pending_deletions)


def count_pending_erasures() -> int:
    return len(registry.pending_deletions()) + ScrubRequest.objects.count()


def chores() -> dict[Chore, float]:
    """Each with the seconds between its runs."""
    on_files: dict[Chore, float] = {files.scrub: 4, files.trim_log: 0.25}
    on_rows = registry.chores | {finish_deletions: 1}
    return on_rows | on_files if connection.vendor == "sqlite" else on_rows


def start_housekeeping() -> None:
    """Called in every worker. One runs the chores, and another takes over when it ends."""
    threading.Thread(target=repeat, args=[cache.drop_erased, 10], daemon=True).start()
    threading.Thread(target=become_leader, daemon=True).start()


def become_leader() -> None:
    with hold(settings.CONFIG.data_dir / "housekeeping.lock"):
        # A thread each, so that a long chore delays no other.
        for chore, seconds in chores().items():
            threading.Thread(target=repeat, args=[chore, seconds], daemon=True).start()
        threading.Event().wait()


def repeat(chore: Chore, seconds: float) -> None:
    failures = 0
    while True:
        # One failure is usually a reader in the way. A lasting one is logged about once a minute.
        failures = 0 if attempt(chore, quietly=failures % 8 != 2) else failures + 1
        time.sleep(min(failures, LONGEST_RETRY_SECONDS) or seconds)


def attempt(chore: Chore, *, quietly: bool = False) -> bool:
    try:
        with metrics.job(chore.__name__):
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
    """Finish erasures as a server or a command ends: no server may run for a long time."""
    for chore in finish_deletions, files.scrub:
        attempt(chore)
    files.process.stop()
