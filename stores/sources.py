"""The stores that one search reads."""

from collections.abc import Sequence
from typing import NamedTuple

from longmemory.core.db import sql
from longmemory.core.errors import NotFound
from stores.mounts import ROOT
from stores.tasks import TASK_NOT_FOUND

IS_CHANGING = "EXISTS (SELECT 1 FROM stores_folderchange c WHERE c.store_id = s.id)"


class Source(NamedTuple):
    store_id: int
    scope_id: int
    public_id: str
    mount_path: str  # What goes before a note's path in a result.
    is_changing: bool  # A large folder in it is being moved or deleted.


def own_source(tenant_id: int, owner_name: str) -> tuple[int | None, list[Source]]:
    """An owner's row id and own store, each if there is one."""
    found = sql.row(
        f"SELECT o.id, s.id, s.scope_id, s.public_id, {IS_CHANGING} FROM tenants_owner o"
        " LEFT JOIN stores_store s ON s.owner_id = o.id WHERE o.tenant_id = %s AND o.name = %s",
        [tenant_id, owner_name],
    )
    if found is None:
        return None, []
    return found[0], [Source(found[1], found[2], found[3], ROOT, found[4])] if found[1] else []


def shared_sources(
    tenant_id: int, owner_name: str | None, task_id: str | None, public_ids: Sequence[str]
) -> list[Source]:
    """The task's stores and those named. One that is both is searched once, under its mount."""
    mounted = task_sources(tenant_id, owner_name, task_id) if task_id else []
    both = named_sources(tenant_id, public_ids) + mounted
    return list({source.store_id: source for source in both}.values())


def task_sources(tenant_id: int, owner_name: str | None, task_id: str) -> list[Source]:
    found = sql.rows(
        f"SELECT o.name, s.id, s.scope_id, s.public_id, m.path, {IS_CHANGING} FROM stores_task t"
        " JOIN tenants_owner o ON o.id = t.owner_id LEFT JOIN stores_mount m ON m.task_id = t.id"
        " LEFT JOIN stores_store s ON s.id = m.store_id"
        " WHERE t.public_id = %s AND o.tenant_id = %s ORDER BY m.id",
        [task_id, tenant_id],
    )
    if not found or owner_name not in (None, found[0][0]):
        raise NotFound(TASK_NOT_FOUND)
    return [Source._make(row[1:]) for row in found if row[1]]


def named_sources(tenant_id: int, public_ids: Sequence[str]) -> list[Source]:
    if not public_ids:
        return []
    found = sql.rows(
        f"SELECT id, scope_id, public_id, '', {IS_CHANGING} FROM stores_store s"
        f" WHERE tenant_id = %s AND owner_id IS NULL AND public_id IN ({sql.marks(public_ids)})"
        " ORDER BY id",
        [tenant_id, *public_ids],
    )
    if len(found) < len(set(public_ids)):
        raise NotFound("Shared memory store not found.", field="memory_store_ids")
    return list(map(Source._make, found))
