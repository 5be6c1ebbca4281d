"""An owner's tasks and attached stores as records.

Shared stores are in no export, so an import keeps a grant only where the tenant has its store.
"""

import re
from collections.abc import Iterable, Iterator

from longmemory.core.db import sql
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Invalid
from longmemory.core.exports.imported_ids import CLAIMING, ImportedIds
from longmemory.core.exports.records import Instant, Record, RecordTypes
from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Access, Owner
from longmemory.tenants.owners import ensure_owner, owner_lock_key
from stores.models import STORE_ID, TASK_ID, Mount, Store, Task
from stores.mounts import ROOT
from stores.passwords import saved_passwords
from stores.serializers import Title
from stores.tasks import MAX_RESOURCES, Resource, attach_stores, attached

BATCH = 100
GRANT_TEXTS = ("name", "description", "instructions")
TASK_IDS = ImportedIds(TASK_ID, Task, "public_id", "owner_id")


class GrantRecord(Strict):
    memory_store_id = fields.Id(STORE_ID)
    access = fields.Choice(Access.values)
    instructions = fields.Text(max_length=4096, allow_blank=True)


class MountPath(fields.Text):
    def clean(self, text: str) -> str:
        if not re.fullmatch(f"{ROOT}/@[a-z0-9_-]{{1,64}}", text):
            raise Invalid("Not the path of a mount.")
        return text


class MountRecord(GrantRecord):
    path = MountPath()
    name = Title()
    description = fields.Text(max_length=1024, allow_blank=True)


class AttachmentsRecord(Strict):
    resources = fields.Many(child=GrantRecord(), max_length=MAX_RESOURCES)

    def validate_resources(self, grants: list[Record]) -> list[Record]:
        return distinct(grants, "memory_store_id")


class TaskRecord(Strict):
    id = fields.Id(TASK_ID, source="public_id")
    created_at = Instant()
    resources = fields.Many(child=MountRecord(), max_length=MAX_RESOURCES)

    def validate_resources(self, mounts: list[Record]) -> list[Record]:
        return distinct(distinct(mounts, "path"), "memory_store_id")


def distinct(grants: list[Record], field: str) -> list[Record]:
    if len({grant[field] for grant in grants}) < len(grants):
        raise Invalid(f"Two have the same {field}.", field="resources")
    return grants


TYPES = RecordTypes(attachments=AttachmentsRecord, task=TaskRecord)


def export_records(owner: Owner) -> Iterator[Record]:
    if resources := attached(owner.tenant_id, owner.name):
        yield TYPES.write("attachments", {"resources": resources})
    for task in owner.tasks.order_by("id").prefetch_related("mounts__store").iterator(BATCH):
        mounts = [vars(m) | {"memory_store_id": m.store.public_id} for m in task.mounts.all()]
        yield TYPES.write("task", vars(task) | {"resources": mounts})


def check_records(*, actor: Actor, owner_name: str, records: Iterable[Record]) -> None:
    passwords = saved_passwords(actor.tenant_id)
    for _, given in map(TYPES.read, records):
        texts = [grant.get(name) for grant in given["resources"] for name in GRANT_TEXTS]
        passwords.refuse(texts, what="text")


def import_records(*, actor: Actor, owner: Owner, records: Iterable[Record]) -> int:
    """Add the tasks that the owner lacks, and count them. Attachments of their own stay."""
    added = 0
    for some in sql.chunks(map(TYPES.read, records), BATCH):
        with writing(owner_lock_key(actor.tenant_id, owner.name)), writing(CLAIMING):
            owner = ensure_owner(actor=actor, name=owner.name)
            for kind, given in some:
                if kind == "task":
                    added += add_task(owner, **given)
                elif not owner.attachments.exists():
                    attach(actor, owner, given["resources"])
    return added


def add_task(owner: Owner, *, public_id: str, resources: list[Record], **rest: object) -> bool:
    public_id = TASK_IDS.choose(owner, [public_id])[public_id]
    if Task.objects.filter(public_id=public_id).exists():
        return False
    task = Task.objects.create(owner=owner, public_id=public_id, **rest)
    for store, mount in with_stores(owner, resources):
        Mount.objects.create(task=task, store=store, **mount)
    return True


def attach(actor: Actor, owner: Owner, grants: list[Record]) -> None:
    found = with_stores(owner, grants)
    resources = [Resource(s.public_id, **grant) for s, grant in found if not s.archived_at]
    attach_stores(actor=actor, owner_name=owner.name, resources=resources)


def with_stores(owner: Owner, grants: list[Record]) -> list[tuple[Store, Record]]:
    by_store = {grant.pop("memory_store_id"): grant for grant in grants}
    shared = Store.objects.filter(tenant=owner.tenant_id, owner=None)
    stores = shared.in_bulk(by_store, field_name="public_id")
    return [
        (stores[public_id], by_store[public_id]) for public_id in by_store if public_id in stores
    ]
