"""Each tenant's rate limit: a token bucket that all the workers share."""

import fcntl
import math
import os
import struct
import threading
import time
from functools import cache
from typing import NamedTuple

from django.conf import settings

from longmemory.core.errors import RateLimited

BURST_SECONDS = 2
LONGEST_WAIT = 86_400
SLOT = struct.Struct("dd")

threads = threading.Lock()  # A lock on a file's bytes keeps out other processes only.


class Bucket(NamedTuple):
    tokens: float = 0.0
    filled_at: float = 0.0  # So long ago that a new bucket is full.

    def draw(self, rate: float, now: float) -> tuple["Bucket", float]:
        """The bucket after a request, and how long that request must wait: 0 if it may go on."""
        earned = max(now - self.filled_at, 0) * rate  # The clock can be set back.
        tokens = min(self.tokens + earned, max(BURST_SECONDS * rate, 1))
        if tokens >= 1:
            return Bucket(tokens - 1, now), 0
        return Bucket(tokens, now), (1 - tokens) / rate


def limit_rate(tenant_id: int, rate: float) -> None:
    if rate > 0 and (wait := draw_on_this_machine(tenant_id, rate)):
        error = RateLimited(f"This tenant is over its limit of {rate:g} requests a second.")
        error.headers["Retry-After"] = str(math.ceil(min(wait, LONGEST_WAIT)))
        raise error


def draw_on_this_machine(tenant_id: int, rate: float) -> float:
    """Buckets lie in a file, one slot a tenant: in the database, a search would be a write."""
    file, offset = buckets_file(), tenant_id * SLOT.size
    with threads:
        fcntl.lockf(file, fcntl.LOCK_EX, SLOT.size, offset)
        try:
            kept = os.pread(file, SLOT.size, offset).ljust(SLOT.size, b"\0")
            bucket, wait = Bucket(*SLOT.unpack(kept)).draw(rate, time.time())
            os.pwrite(file, SLOT.pack(*bucket), offset)
        finally:
            fcntl.lockf(file, fcntl.LOCK_UN, SLOT.size, offset)
    return wait


@cache
def buckets_file() -> int:
    return os.open(settings.CONFIG.data_dir / "rate-limits", os.O_RDWR | os.O_CREAT, 0o600)
