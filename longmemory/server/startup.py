"""What precedes serving, under `longmemory`, `runserver` or any other WSGI server."""

import atexit
import threading
from collections.abc import Callable
from typing import Any

from django.urls import get_resolver

from longmemory.core.db.schema import disconnect, migrate
from longmemory.maintenance import housekeeping
from longmemory.maintenance.registry import Chore
from longmemory.search.selectors import warm_up
from longmemory.tenants.modes import enter_mode

# Apps add to these in `AppConfig.ready()`.
before_fork: list[Callable[[], object]] = []
# Each runs in every worker, with these seconds between its runs, and once more at exit.
worker_chores: dict[Chore, float] = {}

started = threading.Lock()


def prepare() -> None:
    """Upgrade the data, refuse a mode that would expose it, and load what workers share."""
    migrate()
    enter_mode()
    get_resolver().url_patterns  # noqa: B018 - imports every view
    for load in warm_up, *before_fork:
        load()
    disconnect()  # A connection must not cross a fork.


def start_background_work(**signal: Any) -> None:
    """Call in each process that serves, after it has forked. Only the first call counts."""
    if not started.acquire(blocking=False):
        return
    housekeeping.start_housekeeping()
    for chore, seconds in worker_chores.items():
        threading.Thread(target=housekeeping.repeat, args=[chore, seconds], daemon=True).start()
        atexit.register(housekeeping.attempt, chore)
