"""An own store as records: the store, its conversations, past versions, notes and turns."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from longmemory.core.db.sql import text_chunks
from longmemory.core.errors import Conflict, Invalid
from longmemory.core.exports.records import Record, RecordTypes, oldest_first
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Owner
from memories.chat import records as chat
from memories.models import Version
from memories.notes import paths
from memories.notes.details import from_snapshot
from memories.notes.exports import importing
from memories.notes.exports.records import NoteRecord, StoreRecord, VersionRecord
from memories.notes.services import check_free, check_keys_free
from stores.models import OWN_CAPACITY, Store
from stores.services import find_own_store

TYPES = RecordTypes(
    store=StoreRecord,
    conversation=chat.ConversationRecord,
    version=VersionRecord,
    note=NoteRecord,
    turn=chat.TurnRecord,
)


def export_records(owner: Owner) -> Iterator[Record]:
    for store in Store.objects.filter(owner=owner):
        name = None if store.name == owner.name else store.name
        yield TYPES.write("store", vars(store) | {"name": name})
        for conversations in oldest_first(store.conversations.all()):
            yield from (TYPES.write("conversation", each) for each in conversations)
        past = store.versions.exclude(public_id__in=store.notes.values("version_id"))
        for versions in oldest_first(past):
            for version in versions:
                details = version.details and from_snapshot(version.details)
                yield TYPES.write("version", vars(version) | {"details": details})
        for notes in oldest_first(store.notes.all()):  # Search tells equal times apart by row.
            ids = [note.version_id for note in notes]
            newest = Version.objects.defer("content").in_bulk(ids, field_name="public_id")
            for note in notes:
                yield TYPES.write("note", vars(note) | {"version": newest[note.version_id]})
        for turns in oldest_first(store.turns.all()):
            yield from (TYPES.write("turn", turn) for turn in turns)


def check_records(*, actor: Actor, owner_name: str, records: Iterable[Record]) -> None:
    """Raise whatever would stop the import halfway. It reads the records twice."""
    store = find_own_store(actor.tenant_id, owner_name)
    total = store.note_count if store else 0
    seen: set[int] = set()  # Hashes, so that memory doesn't grow with the paths' length.
    for kind, batch in batches(distinct(map(TYPES.read, records), seen)):
        if kind == "conversation":
            importing.check_texts(actor.tenant_id, batch)
        elif kind in UNSEEN:
            new = UNSEEN[kind](store, batch) if store else batch
            importing.check_texts(actor.tenant_id, new)
            total += len(new) if kind == "note" else 0
        if total > OWN_CAPACITY:
            raise Conflict(f"The import would take the user past {OWN_CAPACITY:,} memories.")
    for note in (record for record in records if record["type"] == "note"):
        if not seen.isdisjoint(map(hash, paths.folders_above(paths.normal(note["path"])))):
            raise Invalid("Another note of the export is where this one's folder would be.")


def distinct(read: Iterable[tuple[str, Record]], seen: set[int]) -> Iterator[tuple[str, Record]]:
    for kind, given in read:
        if kind == "note":
            names = [given["path"], given["public_id"], given["version"]["public_id"]]
            marks = set(map(hash, [*names, ("key", given["key"])] if given["key"] else names))
            if marks & seen:
                raise Invalid("An earlier note has the same id, version, path or key.")
            seen |= marks
        yield kind, given


def check_room(store: Store, notes: list[Record]) -> list[Record]:
    new = importing.unseen_notes(store, notes)
    check_free(store, [note["path"] for note in new])
    check_keys_free(store, [note["key"] for note in new if note["key"]])
    return new


UNSEEN = {"note": check_room, "version": importing.unseen_versions}
ADD = {
    "conversation": chat.add_conversations,
    "version": importing.add_versions,
    "turn": chat.add_turns,
}


def import_records(*, actor: Actor, owner: Owner, records: Iterable[Record]) -> int:
    """Add the notes and versions that the owner has never had, and count the notes."""
    added, store = 0, None
    for kind, batch in batches(map(TYPES.read, records)):
        store = store or importing.own_store(actor, owner, batch[0] if kind == "store" else {})
        if kind in ADD:
            ADD[kind](store, batch)
        elif kind == "note":
            added += importing.add_notes(actor, store, batch)
    return added


def batches(read: Iterable[tuple[str, Record]]) -> Iterator[tuple[str, list[Record]]]:
    """Each holds records of one type."""
    for kind, run in groupby(read, itemgetter(0)):
        yield from ((kind, batch) for batch in text_chunks(map(itemgetter(1), run), length_of))


def length_of(record: Record) -> int:
    return sum(len(str(record.get(name))) for name in ("content", "metadata", "details"))
