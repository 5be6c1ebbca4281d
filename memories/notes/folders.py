"""Moving and deleting what is at a path: one note, or a folder with all that it holds."""

from collections.abc import Iterator

from django.db.models import QuerySet

from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Invalid
from longmemory.tenants.actors import Actor
from memories.models import VERSION_ID, Note, Operation
from memories.notes import paths
from memories.notes.services import (
    Details,
    Draft,
    changing,
    check_free,
    create_notes,
    record,
    remove,
)
from stores.models import Store

BATCH = 200  # A note can be 100 kB.


def delete_path(*, actor: Actor, store: Store, path: str) -> None:
    with changing(store):
        for notes in draining(notes_at(store, path).only("public_id", "store", "path")):
            remove(actor, store, notes)


def move_path(*, actor: Actor, store: Store, old: str, new: str) -> None:
    if f"{new}/".startswith(f"{old}/"):
        raise Invalid("A file or a folder can't be moved into itself.")
    with changing(store):
        check_free(store, [new])
        now = clock.now()
        for notes in draining(notes_at(store, old)):
            for note in notes:
                note.path, note.version_id = moved(note.path, old, new), VERSION_ID()
                note.updated_at = now
            sql.update(notes, ["path", "version_id", "updated_at"])
            record(actor, notes, Operation.MODIFIED, now)


def transfer_path(*, actor: Actor, source: Store, old: str, target: Store, new: str) -> None:
    """Move to another store. The notes are new there, and their history stays behind."""
    with writing(source.lock_key, target.lock_key), changing(source):
        for notes in draining(notes_at(source, old)):
            drafts = [Draft(moved(n.path, old, new), n.content, details_of(n)) for n in notes]
            create_notes(actor=actor, store=target, drafts=drafts)
            remove(actor, source, notes)


def notes_at(store: Store, path: str) -> QuerySet[Note]:
    """The note at this path or, if it is a folder, the notes below it."""
    note = store.notes.filter(path=path)
    low, high = paths.inside(path)
    return note if note.exists() else store.notes.filter(path__gte=low, path__lt=high)


def draining(notes: QuerySet[Note]) -> Iterator[list[Note]]:
    """Batches until none is left: the caller takes each one out of the query's range."""
    while batch := list(notes.order_by("path")[:BATCH]):
        yield batch


def moved(path: str, old: str, new: str) -> str:
    return paths.clean(new + path.removeprefix(old))


def details_of(note: Note) -> Details:
    details = Details(expires_at=note.expires_at, pinned=note.pinned, metadata=note.metadata)
    if note.dated:
        details["occurred_at"] = note.occurred_at
    return details
