"""gunicorn's threaded worker, with a thread for each connection that is in use.

A slow client then holds up no other, and `core.lanes` bounds the work. Only `get_thread_pool` is
a documented hook, so pyproject.toml pins gunicorn exactly.
"""

import logging
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from gunicorn.http.errors import ParseException
from gunicorn.util import close_graceful
from gunicorn.workers.gthread import TConn, ThreadWorker

from longmemory.core.errors import Invalid
from longmemory.core.http.responses import error_response
from longmemory.server.balance import Balance

logger = logging.getLogger("longmemory.server")

NEXT_REQUEST_MS = 250  # How long a thread waits on its connection before the poller takes over.
TICK_SECONDS = 0.2  # An orphan must let go of the port before a new server asks for it.
TLS_HANDSHAKE = b"\x16"


class Worker(ThreadWorker):
    alive: bool
    sockets: list[socket.socket]
    balance: Balance
    slot: int

    def get_thread_pool(self) -> ThreadPoolExecutor:
        self.in_use: dict[TConn, bool] = {}  # In the order in which their requests began.
        return ThreadPoolExecutor(self.worker_connections)

    def handle(self, conn: TConn) -> bool:
        """Answer a connection's requests while they keep coming, and say whether to keep it."""
        conn.init()
        keep, poller = True, select.poll()
        poller.register(conn.sock, select.POLLIN)
        while keep and (conn.parser.unreader.buf.getvalue() or poller.poll(NEXT_REQUEST_MS)):
            self.in_use[conn] = True
            keep = not self.refuse_tls(conn) and super().handle(conn)
            self.in_use.pop(conn, None)
        if not keep:
            # gunicorn would wait for the client to close in the thread that accepts connections.
            with suppress(OSError):
                close_graceful(conn.sock.dup())
                conn.sock.shutdown(socket.SHUT_RD)
        return keep

    def refuse_tls(self, conn: TConn) -> bool:
        """gunicorn would wait for the end of a line, which a TLS handshake may not hold."""
        with suppress(OSError):
            if not conn.parser.req_count and conn.sock.recv(1, socket.MSG_PEEK) == TLS_HANDSHAKE:
                logger.warning("A client tried https://, but this port speaks plain HTTP.")
                send_refusal(conn.sock, "This port speaks plain HTTP. Use http://.")
                return True
        return False

    def handle_error(self, req: Any, client: socket.socket, addr: Any, exc: Exception) -> None:
        """Refuse malformed HTTP in JSON, like everything else."""
        if isinstance(exc, ParseException):
            send_refusal(client, f"The request is not valid HTTP: {exc!s:.200}")
        else:
            super().handle_error(req, client, addr, exc)

    def accept(self, listener: socket.socket) -> None:
        self.balance.pause_if_busier(self.slot, self.cfg.workers)
        super().accept(listener)

    def make_room(self) -> None:
        """Close the connection that has been idle longest, else stop reading the oldest request."""
        if self.keepalived_conns:
            self.keepalived_conns[0].timeout = 0
            self.murder_keepalived()
        elif oldest := next(iter(self.in_use.copy()), None):
            self.in_use.pop(oldest, None)
            with suppress(OSError):
                oldest.sock.shutdown(socket.SHUT_RD)

    def wait_for_and_dispatch_events(self, timeout: float) -> None:
        if self.nr_conns >= self.worker_connections - 1:
            self.make_room()
        self.balance.connections[self.slot] = self.nr_conns
        super().wait_for_and_dispatch_events(min(timeout, TICK_SECONDS))

    def set_accept_enabled(self, enabled: bool) -> None:
        """Free the port while the last requests finish, also when the master was killed."""
        super().set_accept_enabled(enabled)
        if not (self.alive and self.is_parent_alive()):
            for listener in self.sockets:
                listener.close()
            self.alive, self.sockets = False, []


def send_refusal(client: socket.socket, message: str) -> None:
    response = error_response("", Invalid(message))
    response["Content-Length"], response["Connection"] = len(response.content), "close"
    status = HTTPStatus(response.status_code)
    with suppress(OSError):
        client.sendall(f"HTTP/1.1 {status:d} {status.phrase}\r\n".encode() + bytes(response))
