"""For `verify`: every vector belongs to an entry, and has its model's size."""

from collections.abc import Iterator

from longmemory.core.db import sql
from longmemory.search.embeddings.storage import IS_STRAY
from longmemory.search.storage.tables import SERIAL_BITS

_STRAYS = f"SELECT count(*) FROM embeddings_embedding WHERE {IS_STRAY}"
_MISSHAPEN = f"""SELECT count(*) FROM embeddings_progress p
    JOIN embeddings_profile m ON m.id = p.profile
    JOIN embeddings_embedding v ON v.id >= (p.scope_id << {SERIAL_BITS})
        AND v.id < (p.scope_id << {SERIAL_BITS}) + p.next_serial
    WHERE 4 * length(v.vector) != length(m.text_centre)"""


def faults() -> Iterator[str]:
    checks = {_STRAYS: "are of texts that are gone", _MISSHAPEN: "are damaged"}
    for statement, fault in checks.items():
        ((count,),) = sql.rows(statement)
        if count:
            yield f"{count:,} embeddings {fault}. `longmemory reindex` replaces them."
