"""Scopes and entries in the database, by plain SQL that runs on either one."""

from collections.abc import Collection, Iterator, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher
from cryptography.hazmat.primitives.ciphers.algorithms import AES
from cryptography.hazmat.primitives.ciphers.modes import ECB
from django.db import connection

from longmemory.core.db import sql
from longmemory.core.errors import Unavailable
from longmemory.index.models import analysis_stamp
from longmemory.search.arrays import Ints

SERIAL_BITS = 32
TOKEN_BYTES = 6
CHUNK = 2000  # rows held in memory at a time
REMOVALS_CHARS = 800

_STATE = "id, key, revision, next_serial, entries, words, terms"
_ROW = "id, ref, occurred_at, expires_at, traits, terms, vector"

Rows = list[tuple[Any, ...]]  # each shaped like corpus.Row


class ScopeState(NamedTuple):
    id: int
    key: bytes
    revision: int
    next_serial: int
    entries: int
    words: int
    terms: int

    @property
    def ids(self) -> range:
        """All the ids that its entries have had so far."""
        return range(self.id << SERIAL_BITS, (self.id << SERIAL_BITS) + self.next_serial)

    @property
    def removed(self) -> int:
        """How many entries it has lost so far."""
        return self.next_serial - self.entries

    @property
    def prefix(self) -> str:
        """Keeps the scope's tokens together, and apart from those under an earlier key."""
        return f"{self.id:x}x{blake2b(key=self.key, digest_size=2).hexdigest()}"

    def tokens(self, terms: Sequence[int] | Ints) -> list[str]:
        return self.token_text(terms).split()

    def token_text(self, terms: Sequence[int] | Ints) -> str:
        """The terms' tokens, which are all of one length, each after a space.

        Deleted postings linger in FTS5, so they hold only hashes under the scope's key. One AES
        block, cut short, is a keyed hash, and one call works out all of them.
        """
        blocks = np.asarray(terms, "<i8").repeat(2).tobytes()
        encrypted = Cipher(AES(self.key[-16:]), ECB()).encryptor().update(blocks)
        hashes = np.frombuffer(encrypted, np.uint8).reshape(-1, 16)[:, :TOKEN_BYTES].tobytes()
        return f" {hashes.hex(' ', TOKEN_BYTES)}".rstrip().replace(" ", f" {self.prefix}")


def states(scope_ids: Sequence[int]) -> list[ScopeState]:
    """In the order asked for, each once."""
    found = {
        row[0]: row for row in where_in(f"SELECT {_STATE} FROM index_scope WHERE id", scope_ids)
    }
    return [_state(found[each]) for each in dict.fromkeys(scope_ids) if each in found]


def count_change(scope_id: int, *, entries: int, words: int, terms: int) -> ScopeState:
    """Also reserves serials for added entries and, on PostgreSQL, locks the scope."""
    (state,) = sql.rows(
        "UPDATE index_scope SET revision = revision + 1, next_serial = next_serial + %s,"
        " entries = entries + %s, words = words + %s, terms = terms + %s"
        f" WHERE id = %s RETURNING {_STATE}",
        [max(entries, 0), entries, words, terms, scope_id],
    )
    return _state(state)


def _state(row: tuple[Any, ...]) -> ScopeState:
    scope = ScopeState(*row)
    if not scope.key.startswith(analysis_stamp()):
        raise Unavailable(
            "The index was built by another version of LongMemory. "
            "Restart this server on that version."
        )
    return scope


def log_removal(scope: ScopeState, ids: Sequence[int]) -> None:
    serials = "".join(f"{each - scope.ids.start}," for each in ids)
    sql.execute(
        "UPDATE index_scope SET removals = substr(%s || removals, 1, %s) WHERE id = %s",
        [serials, REMOVALS_CHARS, scope.id],
    )


def last_removed(scope: ScopeState, count: int) -> Ints | None:
    """The ids of the last entries removed, if the scope still lists so many."""
    ((removals,),) = sql.rows("SELECT removals FROM index_scope WHERE id = %s", [scope.id])
    serials = removals.split(",")[:-1]  # The last may be cut short.
    if not 0 < count <= len(serials):
        return None
    return np.array(serials[:count], np.int64) + scope.ids.start


def insert(scope_id: int, rows: Rows) -> None:
    sql.execute_many(
        f"INSERT INTO index_entry (scope_id, {_ROW}) VALUES (%s, %s, %s, %s, %s, %s, %s, %s)",
        [(scope_id, *row) for row in rows],
    )


def delete(ids: Sequence[int]) -> Rows:
    return sorted(where_in("DELETE FROM index_entry WHERE id", ids, f"RETURNING {_ROW}"))


def rows_in(ids: range) -> Iterator[Rows]:
    """In chunks, in the order added."""
    statement = f"SELECT {_ROW} FROM index_entry WHERE id >= %s AND id < %s ORDER BY id LIMIT %s"
    while ids and (rows := sql.rows(statement, [ids.start, ids.stop, CHUNK])):
        yield rows
        ids = range(rows[-1][0] + 1, ids.stop)


def rows_of(ids: Ints) -> Rows:
    return sorted(where_in(f"SELECT {_ROW} FROM index_entry WHERE id", ids.tolist()))


def chunks_of(ids: Ints) -> Iterator[Rows]:
    return (rows_of(ids[at : at + CHUNK]) for at in range(0, len(ids), CHUNK))


def ids_of_refs(scope_id: int, refs: Collection[int]) -> Ints:
    statement = f"SELECT id FROM index_entry WHERE scope_id = {scope_id:d} AND ref"
    return _as_ids(where_in(statement, list(refs)))


def all_ids(scope_id: int) -> Ints:
    return _as_ids(sql.rows("SELECT id FROM index_entry WHERE scope_id = %s", [scope_id]))


def last_ids(ids: range, count: int) -> Ints:
    statement = "SELECT id FROM index_entry WHERE id >= %s AND id < %s ORDER BY id DESC LIMIT %s"
    return _as_ids(sql.rows(statement, [ids.start, ids.stop, count]))


def _as_ids(rows: Rows) -> Ints:
    return np.sort(np.array([row[0] for row in rows], np.int64))


def where_in(statement: str, values: Sequence[int], tail: str = "") -> Rows:
    """The values are one parameter, so that the statement is prepared once for any count."""
    if connection.vendor == "sqlite":
        listed, values_text = "IN (SELECT value FROM json_each(%s))", "[{}]"
    else:
        listed, values_text = "= ANY(%s::bigint[])", "{{{}}}"
    parameter = values_text.format(",".join(map(str, values)))
    return sql.rows(f"{statement} {listed} {tail}", [parameter]) if values else []
