"""Django's PostgreSQL backend, which also keeps NUL in text and notices a restart."""

import select
from typing import Any

from django.db.backends.postgresql import base
from psycopg import Connection
from psycopg.abc import Buffer
from psycopg.adapt import AdaptersMap, Dumper, Loader
from psycopg.pq import TransactionStatus


class EscapingDumper(Dumper):
    """PostgreSQL's text can't hold NUL. This escape is reversible and keeps the sort order."""

    def dump(self, text: str) -> bytes:
        return text.encode().replace(b"\x01", b"\x01\x02").replace(b"\x00", b"\x01\x01")


class UnescapingLoader(Loader):
    def load(self, data: Buffer) -> str:
        text = str(data, "utf-8")
        if "\x01" in text:
            return text.replace("\x01\x01", "\x00").replace("\x01\x02", "\x01")
        return text


class DatabaseWrapper(base.DatabaseWrapper):
    def get_connection_params(self) -> dict[str, Any]:
        parameters: dict[str, Any] = super().get_connection_params()
        adapters = parameters["context"] = AdaptersMap(parameters["context"])
        adapters.register_dumper(str, EscapingDumper)
        for column_type in "text", "varchar":
            adapters.register_loader(column_type, UnescapingLoader)
        return parameters

    def get_new_connection(self, conn_params: dict[str, Any]) -> Connection:
        connection: Connection = super().get_new_connection(conn_params)
        if self.pool and was_closed(connection):
            # The rest are closed too. The pool's own check would back off for seconds between them.
            self.pool.drain()
            self.pool.putconn(connection)
            connection = super().get_new_connection(conn_params)
        return connection

    def chunked_cursor(self) -> Any:
        """`iterator()` streams only in a transaction: after one, PgBouncer may switch sessions."""
        self.ensure_connection()
        is_idle = self.connection.info.transaction_status == TransactionStatus.IDLE
        return self.cursor() if is_idle and self.get_autocommit() else super().chunked_cursor()

    def close(self) -> None:
        # `pool` comes last: reading it makes one, for whichever database is named at that moment.
        if self.connection is not None and self.connection.closed and self.pool:
            self.pool.drain()  # Or each of the others would keep a request waiting in its turn.
        super().close()


def was_closed(connection: Connection) -> bool:
    """An idle connection is readable only once the server has closed it. It takes no round trip."""
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    return bool(poll.poll(0))
