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
from django.db import connection

from longmemory.core.errors import RateLimited

BURST_SECONDS = 2
LONGEST_WAIT = 86_400
SLOT = struct.Struct("dd")

# Bucket.draw as one message, so that the row is locked for no round trip. It goes by the
# database's clock, which all nodes share, and doesn't wait for the disk.
REFILLED = "least(b.tokens + greatest(excluded.filled_at - b.filled_at, 0) * %s, %s)"
DRAW = f"""
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    INSERT INTO tenants_sharedbucket AS b (tenant_id, tokens, filled_at)
    VALUES (%s, %s - 1, extract(epoch FROM clock_timestamp()))
    ON CONFLICT (tenant_id) DO UPDATE
    SET tokens = {REFILLED} - 1, filled_at = excluded.filled_at WHERE {REFILLED} >= 1
    RETURNING set_config('synchronous_commit', 'off', true)
"""

threads = threading.Lock()  # A lock on a file's bytes keeps out other processes only.


class Bucket(NamedTuple):
    tokens: float = 0.0
    filled_at: float = 0.0  # So long ago that a new bucket is full.

    def draw(self, rate: float, now: float) -> tuple["Bucket", float]:
        """The bucket after a request, and how long that request must wait: 0 if it may go on."""
        earned = max(now - self.filled_at, 0) * rate  # The clock can be set back.
        tokens = min(self.tokens + earned, burst(rate))
        if tokens >= 1:
            return Bucket(tokens - 1, now), 0
        return Bucket(tokens, now), (1 - tokens) / rate


def burst(rate: float) -> float:
    return max(BURST_SECONDS * rate, 1)


def limit_rate(tenant_id: int, rate: float) -> None:
    if rate <= 0:
        return
    draw = draw_on_this_machine if connection.vendor == "sqlite" else draw_across_nodes
    if wait := draw(tenant_id, rate):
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


def draw_across_nodes(tenant_id: int, rate: float) -> float:
    size = burst(rate)
    with connection.cursor() as cursor:
        cursor.execute(DRAW, [tenant_id, size, rate, size, rate, size])
        cursor.nextset()
        return 0 if cursor.fetchone() else 1 / rate
