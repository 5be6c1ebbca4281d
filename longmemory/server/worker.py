"""gunicorn's threaded worker, changed so that a slow client or a slow request holds up no other.

A connection waits in the poller, with no thread, until its request has arrived. The request then
runs in one of three pools, so that a search never queues behind a write, nor a write behind an
upload.
"""

import re
import selectors
import socket
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from enum import Enum
from functools import partial
from http import HTTPStatus
from operator import attrgetter
from typing import Any

from gunicorn.http.errors import ParseException
from gunicorn.workers.gthread import STOP_KEEPALIVE_LINGER, TConn, ThreadWorker

from longmemory.core.errors import Invalid
from longmemory.core.http.responses import error_response
from longmemory.server.balance import Balance

STALL_SECONDS = 30  # How long a client may send or take nothing in the middle of a request.
BUFFER_BYTES = 256 * 1024
TICK_SECONDS = 0.2  # An orphan must let go of the port before a new server asks for it.

LENGTH = re.compile(rb"\r\ncontent-length:[ \t]*0*(\d{1,18})", re.IGNORECASE)
CHUNKED = re.compile(rb"\r\ntransfer-encoding:", re.IGNORECASE)
EXPECTS = re.compile(rb"\r\nexpect:", re.IGNORECASE)
LONG_ROUTE = re.compile(rb"POST /v1/(documents|extract)|\S+ \S+/(export|import)\b")
READ_ROUTE = re.compile(rb"GET |POST /v1/(search|recall|events/search)")


class Lane(Enum):
    READS = "reads"
    WRITES = "writes"
    BULK = "bulk"


# Reads seldom wait, so more threads for them would only fight over the interpreter.
THREADS = {Lane.READS: 3, Lane.WRITES: 8, Lane.BULK: 16}


def choose_lane(received: bytes) -> Lane | None:
    """Where a request runs, or None while it is worth waiting for more of it."""
    head, ended, body = received.partition(b"\r\n\r\n")
    length = int(declared[1]) if (declared := LENGTH.search(head)) else 0
    if max(len(received), length) > BUFFER_BYTES:
        return Lane.BULK
    if not ended:
        return None
    if len(body) < length or (CHUNKED.search(head) and not body.endswith(b"\r\n\r\n")):
        return Lane.BULK if EXPECTS.search(head) else None
    if LONG_ROUTE.match(head):
        return Lane.BULK
    return Lane.READS if READ_ROUTE.match(head) else Lane.WRITES


def receive(conn: TConn) -> bytes | None:
    """What has arrived, without waiting, or None once the client has hung up."""
    try:
        return conn.sock.recv(64 * 1024, socket.MSG_DONTWAIT) or None
    except BlockingIOError:
        return b""
    except OSError:
        return None


class Worker(ThreadWorker):
    alive: bool
    balance: Balance
    seat: int
    nr_conns: int
    pending_conns: deque[TConn]
    sockets: list[socket.socket]

    def get_thread_pool(self) -> ThreadPoolExecutor:
        self.pools = {lane: ThreadPoolExecutor(THREADS[lane], lane.value) for lane in Lane}
        self.first_reader = ThreadPoolExecutor(1, "first-reader")
        self.its_request: Future[bool] | None = None
        return self.pools[Lane.READS]

    def start(self, lane: Lane, conn: TConn) -> Future[bool]:
        """A pool's threads take turns. One that is preferred keeps its connection's caches warm."""
        if lane is Lane.READS and (self.its_request is None or self.its_request.done()):
            self.its_request = self.first_reader.submit(self.handle, conn)
            return self.its_request
        return self.pools[lane].submit(self.handle, conn)

    def accept(self, listener: socket.socket) -> None:
        """Near the limit, the connection that has been quiet longest makes room."""
        if self.nr_conns >= self.worker_connections - 1:
            queues = (
                (self.pending_conns, STALL_SECONDS),
                (self.keepalived_conns, self.cfg.keepalive),
            )
            if heads := {conns[0].timeout - wait: conns[0] for conns, wait in queues if conns}:
                heads[min(heads)].timeout = 0
        self.balance.give_way(self.seat, self.cfg.workers)
        super().accept(listener)

    def enqueue_req(self, conn: TConn) -> None:
        conn.init()
        data, unread = receive(conn), conn.parser.unreader
        received = unread.take_buffered() + (data or b"")
        unread.unread(received)
        if lane := choose_lane(received):
            done = partial(self.method_queue.defer, self.finish_request, conn)
            self.start(lane, conn).add_done_callback(done)
        elif data is None:
            self.hang_up(conn)
        else:
            self.park(conn, self.on_pending_socket_readable)

    def finish_request(self, conn: TConn, outcome: Future[bool]) -> None:
        """gunicorn would wait for the client's close here, in the thread that serves them all."""
        if not outcome.exception() and outcome.result():
            super().finish_request(conn, outcome)
            return
        try:
            conn.sock.shutdown(socket.SHUT_WR)
        except OSError:
            self.hang_up(conn)
        else:
            conn.parser.unreader.take_buffered()
            self.park(conn, self.discard_input)

    def discard_input(self, conn: TConn, client: socket.socket) -> None:
        """Closing with input unread would reset the connection, and lose the client our answer."""
        if receive(conn) is None:
            self.poller.unregister(client)
            self.pending_conns.remove(conn)
            self.hang_up(conn)

    def park(self, conn: TConn, when_readable: Any) -> None:
        conn.timeout = time.monotonic() + STALL_SECONDS
        self.pending_conns.append(conn)
        self.poller.register(conn.sock, selectors.EVENT_READ, partial(when_readable, conn))

    def hang_up(self, conn: TConn) -> None:
        self.nr_conns -= 1
        conn.close()

    def wait_for_and_dispatch_events(self, timeout: float) -> None:
        self.balance.connections[self.seat] = self.nr_conns
        super().wait_for_and_dispatch_events(min(timeout, TICK_SECONDS))

    def is_parent_alive(self) -> bool:
        self.alive = super().is_parent_alive() and self.alive
        return self.alive

    def set_accept_enabled(self, enabled: bool) -> None:
        super().set_accept_enabled(enabled)
        if not self.alive:  # The port is free while the last requests finish.
            for listener in self.sockets:
                listener.close()
            self.sockets = []

    def murder_pending(self) -> None:
        """A stopping worker waits for a request that has begun, and only briefly for the rest."""
        if not self.alive:
            for conn in self.pending_conns:
                if not conn.parser.unreader.buf.getvalue():
                    conn.timeout = min(conn.timeout, time.monotonic() + STOP_KEEPALIVE_LINGER)
            self.pending_conns = deque(sorted(self.pending_conns, key=attrgetter("timeout")))
        super().murder_pending()

    def handle_error(self, req: Any, client: socket.socket, addr: Any, exc: Exception) -> None:
        """Refuse malformed HTTP in JSON, like everything else."""
        if not isinstance(exc, ParseException):
            super().handle_error(req, client, addr, exc)
            return
        response = error_response("", Invalid(f"The request is not valid HTTP: {exc!s:.200}"))
        response["Content-Length"], response["Connection"] = len(response.content), "close"
        status = HTTPStatus(response.status_code)
        with suppress(OSError):
            client.sendall(f"HTTP/1.1 {status:d} {status.phrase}\r\n".encode() + bytes(response))
