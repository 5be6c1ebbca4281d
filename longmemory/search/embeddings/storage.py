"""Embeddings in the database, by plain SQL that runs on either one."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from longmemory.core.db import sql
from longmemory.search.arrays import Floats, Ints
from longmemory.search.storage.tables import CHUNK, ScopeState, where_in

IS_STRAY = "NOT EXISTS (SELECT 1 FROM index_entry e WHERE e.id = embeddings_embedding.id)"

Rows = list[tuple[int, bytes]]


def quantised(vector: Floats) -> bytes:
    """Only its direction is kept."""
    return np.rint(vector * (127 / max(abs(vector).max(), 1e-9))).astype(np.int8).tobytes()


def table_of(rows: Rows, dimensions: int) -> Ints:
    return np.frombuffer(b"".join([vector for _, vector in rows]), np.int8).reshape(-1, dimensions)


def embedded_ids(scope: ScopeState, profile: int) -> range:
    """The ids within which every vector is of that profile."""
    found = sql.row(
        "SELECT next_serial FROM embeddings_progress WHERE scope_id = %s AND profile = %s",
        [scope.id, profile],
    )
    return scope.ids[: found[0] if found else 0]


def replace(ids: range, vectors: Mapping[int, bytes]) -> None:
    """Make these the only vectors in the range, leaving out those whose entry has gone."""
    delete_range(ids)
    sql.execute_many(
        "INSERT INTO embeddings_embedding (id, vector)"
        " SELECT id, %s FROM index_entry WHERE id = %s",
        [(vector, id_) for id_, vector in vectors.items()],
    )


def delete(ids: Sequence[int]) -> None:
    """Call with the scope's row locked, or the job could still add one of these."""
    where_in("DELETE FROM embeddings_embedding WHERE id", ids, "RETURNING id")


def delete_strays() -> None:
    sql.execute(f"DELETE FROM embeddings_embedding WHERE {IS_STRAY}")


def delete_range(ids: range) -> None:
    statement = "DELETE FROM embeddings_embedding WHERE id >= %s AND id < %s"
    sql.execute(statement, [ids.start, ids.stop])


def rows_in(ids: range) -> Iterator[Rows]:
    statement = (
        "SELECT id, vector FROM embeddings_embedding WHERE id >= %s AND id < %s"
        " ORDER BY id LIMIT %s"
    )
    while ids and (rows := sql.rows(statement, [ids.start, ids.stop, CHUNK])):
        yield rows
        ids = range(rows[-1][0] + 1, ids.stop)


def rows_of(ids: Ints) -> Rows:
    """In the order given. Each must have a vector."""
    rows = where_in("SELECT id, vector FROM embeddings_embedding WHERE id", ids.tolist())
    found = {row[0]: row for row in rows}
    return [found[id_] for id_ in ids.tolist()]
