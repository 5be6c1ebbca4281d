"""Moving and deleting what is at a path: one note, or a folder with all that it holds.

A large folder takes seconds, and other writers must not wait for that. So the change is checked
and recorded first, and then applied in short transactions. Once recorded it is always completed:
by its request, by whoever next lists the folder, or by housekeeping after a crash.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import accumulate

from django.db import transaction
from django.db.models import Max, Q, QuerySet

from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.db.transactions import reading, writing
from longmemory.core.errors import Conflict, Invalid, NotFound, Refused
from longmemory.tenants.actors import Actor
from memories.models import VERSION_ID, Note, Operation
from memories.notes import paths
from memories.notes.details import USER_TEXTS, Details
from memories.notes.services import (
    Draft,
    changing,
    check_free,
    create_notes,
    record,
    remove,
)
from stores.models import FolderChange, Store
from stores.passwords import saved_passwords

BATCH = 100
BATCH_BYTES = 64_000
PAUSE_SECONDS = 0.002  # Lets a waiting thread take the writer's lock.


@reading()  # On PostgreSQL, rows stream only inside a transaction.
def check_movable(store: Store, old: str, new: str) -> None:
    """Refuse a move that one of its notes would fail. It reads them all, so hold no lock."""
    passwords = saved_passwords(store.tenant_id)
    texts = [name for name in USER_TEXTS if name != "path"] if passwords else []
    for path, *rest in notes_at(store, old).values_list("path", *texts).iterator(BATCH):
        passwords.refuse([moved(path, old, new), rest])


def start_change(
    *, actor: Actor, store: Store, old: str, target: Store | None = None, new: str = ""
) -> FolderChange:
    """Delete what is at `old`, or move it to `new` in `target`. Call `finish` after the commit."""
    change = FolderChange(store=store, old=old, target=target, new=new, actor_id=actor.id)
    with writing(*change.lock_keys), changing(store):
        if pending_at(store.pk, old) or (target and pending_at(target.pk, new)):
            raise Conflict("This folder is being moved or deleted. Try again.")
        if target:
            check_destination(change, target)
        change.last_note_id = Note.objects.aggregate(last=Max("pk"))["last"] or 0
        notes, more = next_batch(change)
        if more:
            change.after = notes[-1].path
            change.save()
        apply(change, notes)
    return change


def check_destination(change: FolderChange, target: Store) -> None:
    if target == change.store and f"{change.new}/".startswith(f"{change.old}/"):
        raise Invalid("A file or a folder can't be moved into itself.")
    with changing(target):
        check_free(target, [change.new])
    if target != change.store and remaining(change).count() > target.capacity - target.note_count:
        raise Conflict(
            f"The store already holds {target.note_count:,} of its {target.capacity:,} notes, "
            "and has no room for these."
        )


def finish(change: FolderChange) -> int:
    """Apply the rest. Count the notes that stayed because another write got in their way."""
    if not change.pk:
        return 0
    while step(change):
        time.sleep(PAUSE_SECONDS)
    return remaining(change).filter(pk__lte=change.last_note_id).count()


def finish_changes() -> None:
    """Complete what a crash has left half done."""
    for change in with_stores().filter(store__tenant__erased=False):
        finish(change)


def step(change: FolderChange) -> bool:
    """Apply one batch, and say whether more is left. Several callers may take turns."""
    row = FolderChange.objects.filter(pk=change.pk)
    with writing(*change.lock_keys):
        if (after := row.values_list("after", flat=True).first()) is None:
            return False
        notes, more = next_batch(change, after)
        if more:
            row.update(after=notes[-1].path)
        else:
            row.delete()
        ids = [note.pk for note in notes]
        if not attempt(change, notes):
            for note in Note.objects.filter(pk__in=ids).order_by("path"):
                attempt(change, [note])
    return more


def attempt(change: FolderChange, notes: Sequence[Note]) -> bool:
    """It fails if, since the start, a path was taken or a store was filled or archived."""
    with suppress(Conflict, Invalid, NotFound, Refused), transaction.atomic():
        apply(change, notes)
        return True
    return False


def next_batch(change: FolderChange, after: str = "") -> tuple[list[Note], bool]:
    """Notes for one short transaction, and whether there are more."""
    notes = remaining(change, after).filter(pk__lte=change.last_note_id).order_by("path")
    sizes = list(notes.values_list("size", flat=True)[: BATCH + 1])
    count = min(BATCH, 1 + sum(total <= BATCH_BYTES for total in accumulate(sizes)))
    return list(notes[:count]), len(sizes) > count


def remaining(change: FolderChange, after: str = "") -> QuerySet[Note]:
    if not after:
        return notes_at(change.store, change.old)
    return change.store.notes.filter(path__gt=after, path__lt=paths.inside(change.old)[1])


def apply(change: FolderChange, notes: Sequence[Note]) -> None:
    if not notes:
        return
    store, target = change.store, change.target
    actor = Actor(store.tenant_id, change.actor_id)
    new_paths = [moved(note.path, change.old, change.new) for note in notes] if target else []
    with changing(store):
        if target == store:
            move(actor, store, notes, new_paths)
            return
        if target:  # The notes are new in the other store, and their history stays behind.
            create_notes(actor=actor, store=target, drafts=list(map(copy_of, notes, new_paths)))
        remove(actor, store, notes)


def move(actor: Actor, store: Store, notes: Sequence[Note], new_paths: list[str]) -> None:
    check_free(store, new_paths)
    now = clock.now()
    for note, path in zip(notes, new_paths, strict=True):
        note.path, note.version_id, note.updated_at = path, VERSION_ID(), now
    sql.update(notes, ["path", "version_id", "updated_at"])
    record(actor, notes, Operation.MODIFIED, now)


def copy_of(note: Note, path: str) -> Draft:
    details = Details(expires_at=note.expires_at, pinned=note.pinned, metadata=note.metadata)
    details |= Details(role=note.role, speaker=note.speaker)
    if note.dated:
        details["occurred_at"] = note.occurred_at
    return Draft(path, note.content, details)


def moved(path: str, old: str, new: str) -> str:
    return paths.clean(new + path.removeprefix(old))


def notes_at(store: Store, path: str) -> QuerySet[Note]:
    """The note at this path or, if it is a folder, the notes below it."""
    note = store.notes.filter(path=path)
    low, high = paths.inside(path)
    return note if note.exists() else store.notes.filter(path__gte=low, path__lt=high)


def pending_at(store_id: int, path: str) -> FolderChange | None:
    """A change under way at this path, above it or inside it."""
    for change in FolderChange.objects.filter(Q(store=store_id) | Q(target=store_id)):
        ends = (change.store_id, change.old), (change.target_id, change.new)
        if any(store == store_id and paths.overlap(path, folder) for store, folder in ends):
            return with_stores().filter(pk=change.pk).first()
    return None


def undeleted(store_ids: Sequence[int]) -> QuerySet[Note]:
    """The stores' notes as they will be once the deletions under way are complete."""
    notes = Note.objects.filter(store_id__in=store_ids)
    for change in FolderChange.objects.filter(store__in=store_ids, target=None):
        low, high = paths.inside(change.old)
        notes = notes.exclude(
            store=change.store_id, path__gte=low, path__lt=high, pk__lte=change.last_note_id
        )
    return notes


def with_stores() -> QuerySet[FolderChange]:
    return FolderChange.objects.select_related("store", "target")


@contextmanager
def settled(*places: tuple[int, str]) -> Iterator[None]:
    """Like `reading`, with no change half applied at these paths, each given with its store id."""
    while True:
        with reading():
            if not (change := next(filter(None, (pending_at(*place) for place in places)), None)):
                yield
                return
        finish(change)


def settled_store(store: Store | None) -> AbstractContextManager[None]:
    return settled((store.pk, "")) if store else reading()
