"""The stores that one search reads."""

from collections.abc import Sequence
from typing import NamedTuple

from longmemory.core import sql
from longmemory.core.errors import NotFound


class Source(NamedTuple):
    store_id: int
    scope_id: int
    public_id: str
    mount_path: str  # What goes before a note's path in a result.


def own_source(tenant_id: int, owner_name: str) -> tuple[int | None, list[Source]]:
    """An owner's row id and own store, each if there is one."""
    found = sql.row(
        "SELECT o.id, s.id, s.scope_id, s.public_id FROM tenants_owner o"
        " LEFT JOIN stores_store s ON s.owner_id = o.id WHERE o.tenant_id = %s AND o.name = %s",
        [tenant_id, owner_name],
    )
    if found is None:
        return None, []
    return found[0], [Source(found[1], found[2], found[3], "/memories")] if found[1] else []


def shared_sources(tenant_id: int, public_ids: Sequence[str]) -> list[Source]:
    if not public_ids:
        return []
    found = sql.rows(
        "SELECT id, scope_id, public_id, '' FROM stores_store WHERE tenant_id = %s"
        f" AND owner_id IS NULL AND public_id IN ({sql.marks(public_ids)}) ORDER BY id",
        [tenant_id, *public_ids],
    )
    if len(found) < len(set(public_ids)):
        raise NotFound("memory_store_ids: Shared memory store not found.")
    return list(map(Source._make, found))
