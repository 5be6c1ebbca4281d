"""Giving shared stores to workers: for one task, or for all their tasks."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from django.db.models import QuerySet

from longmemory.core.db.transactions import writing
from longmemory.core.errors import Invalid, NotFound, Refused
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Access
from longmemory.tenants.owners import ensure_owner, owner_lock_key
from stores.models import Attachment, Mount, Store, Task
from stores.mounts import ROOT, folder_names
from stores.passwords import refuse_passwords
from stores.services import STORE_NOT_FOUND

MAX_RESOURCES = 8
TASK_NOT_FOUND = "Task not found."


class Resource(NamedTuple):
    memory_store_id: str
    access: str = Access.READ_WRITE
    instructions: str = ""


def create_task(*, actor: Actor, owner_name: str, resources: Sequence[Resource] = ()) -> Task:
    """A task with the stores named or, if none is, with those attached to its owner."""
    check_instructions(actor, resources)
    with writing(owner_lock_key(actor.tenant_id, owner_name)):
        owner = ensure_owner(actor=actor, name=owner_name)
        task = Task.objects.create(owner=owner)
        resources = resources or attached(actor.tenant_id, owner_name)
        with holding(actor, resources) as stores:
            pairs = zip(stores, resources, strict=True)
            for mount in name_mounts(owner.pk, pairs):
                mount.task = task
                mount.save()
    return task


def name_mounts(
    owner_id: int, grants: Iterable[tuple[Store, Resource | Attachment]]
) -> list[Mount]:
    """Unsaved mounts, each at a path that hides neither another nor any of the owner's notes."""
    mounts: dict[str, Mount] = {}
    for store, grant in grants:
        names = (name for name in folder_names(store.name) if name not in mounts)
        name = next(name for name in names if not hides_notes(owner_id, name))
        mounts[name] = Mount(
            store=store,
            path=f"{ROOT}/{name}",
            name=store.name,
            description=store.description,
            access=grant.access,
            instructions=grant.instructions,
        )
    return list(mounts.values())


def hides_notes(owner_id: int, name: str) -> bool:
    near = {"notes__path__gte": f"/{name}", "notes__path__lt": f"/{name}0"}
    return Store.objects.filter(owner=owner_id, **near).exists()


def attached_mounts(tenant_id: int, owner_name: str) -> list[Mount]:
    """The mounts that a task made now would get, for a caller that has no task."""
    rows = list(attachments_of(tenant_id, owner_name).select_related("store"))
    return name_mounts(rows[0].owner_id, ((row.store, row) for row in rows)) if rows else []


def attach_stores(*, actor: Actor, owner_name: str, resources: Sequence[Resource]) -> None:
    """Replace the stores attached to an owner. Tasks already made keep what they have."""
    kept = {each.instructions for each in attached(actor.tenant_id, owner_name)}
    check_instructions(actor, [each for each in resources if each.instructions not in kept])
    with writing(owner_lock_key(actor.tenant_id, owner_name)), holding(actor, resources) as stores:
        attachments_of(actor.tenant_id, owner_name).delete()
        if resources:
            owner = ensure_owner(actor=actor, name=owner_name)
            Attachment.objects.bulk_create(
                Attachment(owner=owner, store=store, access=access, instructions=instructions)
                for store, (_, access, instructions) in zip(stores, resources, strict=True)
            )


def check_instructions(actor: Actor, resources: Sequence[Resource]) -> None:
    texts = [resource.instructions for resource in resources]
    refuse_passwords(actor.tenant_id, texts, what="text", field="instructions")


def attach_store(
    *,
    actor: Actor,
    owner_name: str,
    store: Store,
    access: str = Access.READ_WRITE,
    instructions: str | None = None,
) -> None:
    """Attach one store, or change how it is attached. Instructions that aren't given stay."""
    with writing(owner_lock_key(actor.tenant_id, owner_name)):
        resources = {each.memory_store_id: each for each in attached(actor.tenant_id, owner_name)}
        if instructions is None:
            instructions = resources.get(store.public_id, Resource("")).instructions
        resources[store.public_id] = Resource(store.public_id, access, instructions)
        attach_stores(actor=actor, owner_name=owner_name, resources=list(resources.values()))


def detach_store(*, actor: Actor, owner_name: str, store: Store) -> None:
    """Tasks already made keep the store: `end_task_access` takes it from them."""
    with writing(owner_lock_key(actor.tenant_id, owner_name)):
        attachments_of(actor.tenant_id, owner_name).filter(store=store).delete()


def task_mounts(store: Store, owner_name: str) -> QuerySet[Mount]:
    """The store in each of a worker's tasks that has it, newest first."""
    mounts = store.mounts.filter(task__owner__name=owner_name)
    return mounts.select_related("task").order_by("-id")


def end_task_access(*, actor: Actor, store: Store, owner_name: str, read_only: bool = False) -> int:
    """Take a store from a worker's tasks, or only their right to write. Count those changed."""
    with writing(owner_lock_key(actor.tenant_id, owner_name)):
        mounts = task_mounts(store, owner_name)
        if read_only:
            return mounts.exclude(access=Access.READ_ONLY).update(access=Access.READ_ONLY)
        return mounts.delete()[0]


def attachments_of(tenant_id: int, owner_name: str) -> QuerySet[Attachment]:
    return Attachment.objects.filter(owner__tenant_id=tenant_id, owner__name=owner_name)


def attached(tenant_id: int, owner_name: str) -> list[Resource]:
    rows = attachments_of(tenant_id, owner_name)
    return list(map(Resource._make, rows.values_list("store__public_id", "access", "instructions")))


@contextmanager
def holding(actor: Actor, resources: Sequence[Resource]) -> Iterator[list[Store]]:
    """The resources' stores, locked so that none is archived or deleted while it is given."""
    ids = [resource.memory_store_id for resource in resources]
    if len(ids) > MAX_RESOURCES:
        raise Invalid(f"At most {MAX_RESOURCES} stores.", field="resources")
    if len(set(ids)) < len(ids):
        raise Invalid("Names a store twice.", field="resources")
    named = Store.objects.filter(tenant_id=actor.tenant_id, public_id__in=ids)
    with writing(*(store.lock_key for store in named)):
        found = {store.public_id: store for store in named.all()}
        yield [giveable(found.get(id_), f"resources[{n}]") for n, id_ in enumerate(ids)]


def giveable(store: Store | None, place: str) -> Store:
    if store is None:
        raise NotFound(f"{place}: {STORE_NOT_FOUND}", field="resources")
    if store.owner_id:
        reason = "A worker's own memory cannot be given to a task."
    elif store.archived_at:
        reason = "This memory store is archived, so no new task can have it."
    else:
        return store
    raise Refused(f"{place}: {reason}", field="resources")


def tasks_of(tenant_id: int, owner_name: str) -> QuerySet[Task]:
    return Task.objects.filter(owner__tenant_id=tenant_id, owner__name=owner_name)


def mounts_of(tenant_id: int, owner_name: str, task_id: str) -> list[Mount]:
    if not (task := tasks_of(tenant_id, owner_name).filter(public_id=task_id).first()):
        raise NotFound(TASK_NOT_FOUND)
    return list(task.mounts.select_related("store"))


def is_mounted(tenant_id: int, owner_name: str, path: str) -> bool:
    """Whether the owner sees a shared store at this path, in any task or with none."""
    in_tasks = Mount.objects.filter(task__in=tasks_of(tenant_id, owner_name), path=path)
    return in_tasks.exists() or any(m.path == path for m in attached_mounts(tenant_id, owner_name))


def uses_shared_stores(tenant_id: int, owner_name: str) -> bool:
    return any(rows_of(tenant_id, owner_name).exists() for rows_of in (attachments_of, tasks_of))
