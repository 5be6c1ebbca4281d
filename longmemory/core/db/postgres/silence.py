"""Giving up on a PostgreSQL that has stopped answering without closing the connection.

`statement_timeout` is the server's to enforce, and TCP sees nothing wrong while a proxy or a frozen
host still acknowledges packets. So only the client can tell.
"""

import time
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen

from longmemory.core import lanes

T = TypeVar("T")


class Connection(psycopg.Connection[Any]):
    def wait(self, gen: PQGen[T], *args: Any, **kwargs: Any) -> T:
        """Only a request has a limit. A migration's statement may rightly take an hour."""
        if lane := lanes.current.get():
            gen = self.until_silent(gen, lane.timeout)
        return super().wait(gen, *args, **kwargs)

    def until_silent(self, gen: PQGen[T], seconds: float) -> PQGen[T]:
        """psycopg resumes a generator ten times a second, with 0 if the socket is not ready."""
        heard_at = time.monotonic()
        try:
            waiting_for = next(gen)
            while True:
                if ready := (yield waiting_for):
                    heard_at = time.monotonic()
                elif time.monotonic() - heard_at > seconds:
                    self.pgconn.finish()
                    raise psycopg.OperationalError(f"No answer for {seconds:g} seconds.")
                waiting_for = gen.send(ready)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
