"""Spreading connections over the workers.

Whichever worker is awake accepts a whole burst, and a client's pool then keeps to it for good.
"""

import mmap
import time
from itertools import count
from typing import Any

PAUSE_SECONDS = 0.002
SLOTS = 1024


class Balance:
    """Each worker's count of connections, in memory that they all share."""

    def __init__(self) -> None:
        self.connections = memoryview(mmap.mmap(-1, 4 * SLOTS)).cast("I")

    def assign_slot(self, arbiter: Any, worker: Any) -> None:
        """gunicorn's `pre_fork` hook. A new worker takes the slot of the one that it replaces."""
        taken = {other.slot for other in arbiter.WORKERS.values()}
        worker.balance, worker.slot = self, next(n for n in count() if n not in taken)

    def pause_if_busier(self, slot: int, workers: int) -> None:
        """Leave a new connection for a moment to a worker that has fewer."""
        if self.connections[slot] > 1.25 * min(self.connections[:workers]) + 2:
            time.sleep(PAUSE_SECONDS)
