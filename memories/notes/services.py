"""The one write path of notes: each change is checked, versioned and indexed at once."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter
from typing import Any, Unpack

import orjson

from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.db.labels import canonical
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Conflict, Invalid, NotFound
from longmemory.search import services as index
from longmemory.tenants.actors import Actor
from memories.models import NOTE_ID, VERSION_ID, Conversation, Note, Operation
from memories.notes import paths
from memories.notes.details import ORIGIN, USER_TEXTS, Details, origin_in, origin_of, snapshot
from memories.notes.errors import PathConflict, PreconditionFailed
from memories.notes.labels import add_labels, remove_labels
from stores.models import Store
from stores.passwords import refuse_passwords
from stores.services import STORE_NOT_FOUND, check_live

MAX_CONTENT_BYTES = 102_400
NOTE_NOT_FOUND = "Memory not found."
INDEXED_COLUMNS = ("content", "occurred_at", "expires_at", *ORIGIN)


@dataclass
class Draft:
    """A note to be. Making one analyses its text, so do that before the transaction."""

    path: str
    content: str
    details: Details = field(default_factory=Details)
    public_id: str = field(default_factory=NOTE_ID)

    def __post_init__(self) -> None:
        self.path = paths.clean(self.path)
        self.sha256, self.size = measure(self.content)
        self.occurred_at = self.details.get("occurred_at") or clock.now()
        self.origin = origin_in(self.details)
        self.analysed = index.analyse(
            self.content, occurred_at=self.occurred_at, origin=self.origin
        )
        self.fields: dict[str, Any] = {"occurred_at": self.occurred_at, **self.details}

    def note(self, store: Store, now: datetime) -> Note:
        text = {name: getattr(self, name) for name in ("path", "content", "sha256", "size")}
        ids = {"public_id": self.public_id, "version_id": VERSION_ID()}
        times = {"created_at": now, "updated_at": now, "dated": "occurred_at" in self.details}
        return Note(store=store, **text | ids | times | self.fields)


def redraft(note: Note, content: str, occurred_at: datetime | None = None) -> Draft:
    """The note with another text. Unless it was given a date, it dates from now."""
    occurred_at = occurred_at or (note.occurred_at if note.dated else None)
    details = Details(
        role=note.role, speaker=note.speaker, conversation_id=note.conversation_id, key=note.key
    )
    if occurred_at:
        details["occurred_at"] = occurred_at
    return Draft(note.path, content, details)


def measure(content: str) -> tuple[str, int]:
    data = content.encode()
    if len(data) > MAX_CONTENT_BYTES:
        raise Invalid(f"A note holds at most {MAX_CONTENT_BYTES:,} UTF-8 bytes.", field="content")
    return hashlib.sha256(data).hexdigest(), len(data)


def create_notes(*, actor: Actor, store: Store, drafts: Sequence[Draft]) -> list[Note]:
    with writing(store.lock_key):
        return insert_notes(actor, store, drafts)


def insert_notes(actor: Actor, store: Store, drafts: Sequence[Draft]) -> list[Note]:
    """The caller holds the store's lock, and rolls back on an error."""
    check_store(store)
    check_free(store, [draft.path for draft in drafts])
    count(store, len(drafts))
    now = clock.now()
    notes = [draft.note(store, now) for draft in drafts]
    check_keys_free(store, [note.key for note in notes if note.key])
    sql.insert(notes)
    add_labels(notes)
    add_conversations(store, notes)
    record(actor, notes, Operation.CREATED, now)
    index.add(store.scope_id, list(map(index_item, notes, drafts)))
    return notes


def add_conversations(store: Store, notes: Sequence[Note]) -> None:
    """A conversation dates from its first message, so that an imported one keeps its age."""
    starts = {note.conversation_id: note.occurred_at for note in reversed(notes)}
    for name, start in starts.items():
        if name and not sql.row(
            "SELECT 1 FROM memories_conversation WHERE store_id = %s AND conversation_id = %s",
            [store.pk, name],
        ):
            Conversation.objects.create(store=store, conversation_id=name, created_at=start)


def change_note(
    *,
    actor: Actor,
    note: Note,
    path: str | None = None,
    content: str | None = None,
    expected_sha256: str | None = None,
    draft: Draft | None = None,
    **details: Unpack[Details],
) -> Note:
    """Change what is given. If that is what the note has, nothing happens, so a retry is safe.

    A caller that holds the lock passes the `draft` of the new text that it made before.
    """
    if content is not None and content != note.content and not draft:
        draft = redraft(note, content, details.get("occurred_at"))
    with changing(note.store):
        note = current(note)
        wanted = {"path": paths.clean(path)} if path is not None else {}
        wanted |= {"content": content} if content is not None else {}
        if changes := differences(note, {**wanted, **details}):
            check_unchanged(note, expected_sha256)
            apply(actor, note, changes, draft if draft and draft.content == content else None)
    return note


def differences(note: Note, wanted: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in wanted.items() if not same(getattr(note, name), value)}


def same(one: Any, other: Any) -> bool:
    return canonical(one) == canonical(other) if isinstance(one, dict) else bool(one == other)


def apply(actor: Actor, note: Note, changes: dict[str, Any], draft: Draft | None) -> None:
    now = clock.now()
    if "path" in changes:
        check_free(note.store, [changes["path"]], moving=note)
    if "content" in changes:
        changes["sha256"], changes["size"] = measure(changes["content"])
    if changes.keys() & {"path", "content"}:
        changes["updated_at"] = now
    if "occurred_at" in changes:
        changes.setdefault("dated", True)
    elif "content" in changes and not note.dated:
        changes["occurred_at"] = draft.occurred_at if draft else now
    changes["version_id"] = VERSION_ID()
    for name, value in changes.items():
        setattr(note, name, value)
    note.save(update_fields=changes)
    record(actor, [note], Operation.MODIFIED, now)
    if "metadata" in changes:
        remove_labels([note.pk])
        add_labels([note])
    if changes.keys() & INDEXED_COLUMNS:
        index.remove(note.store.scope_id, [note.pk])
        index.add(note.store.scope_id, [index_item(note, draft)])


def delete_note(*, actor: Actor, note: Note, expected_sha256: str | None = None) -> None:
    """Delete a note and keep its history."""
    with changing(note.store):
        note = current(note)
        check_unchanged(note, expected_sha256)
        remove(actor, note.store, [note])


def remove(actor: Actor, store: Store, notes: Sequence[Note]) -> None:
    for note in notes:
        note.version_id = VERSION_ID()
    record(actor, notes, Operation.DELETED, clock.now())
    ids = [note.pk for note in notes]
    index.remove(store.scope_id, ids)
    count(store, -len(ids))
    remove_labels(ids)
    sql.execute(f"DELETE FROM memories_note WHERE id IN ({sql.marks(ids)})", ids)


@contextmanager
def changing(store: Store) -> Iterator[None]:
    with writing(store.lock_key):
        check_store(store)
        yield


def check_store(store: Store) -> None:
    """Now that its lock is held, it must be there and not archived. Also reads its count anew."""
    state = sql.row(
        "SELECT archived_at, note_count FROM stores_store WHERE id = %s AND tenant_id = %s",
        [store.pk, store.tenant_id],
    )
    if state is None:
        raise NotFound(STORE_NOT_FOUND)
    check_live(state[0])
    store.note_count = state[1]


def current(note: Note) -> Note:
    """The note as it is under the lock: another write may have come first."""
    for fresh in note.store.notes.filter(pk=note.pk):
        return fresh
    raise NotFound(NOTE_NOT_FOUND)


def check_unchanged(note: Note, expected_sha256: str | None) -> None:
    if expected_sha256 not in (None, note.sha256):
        raise PreconditionFailed(
            "The note's text is no longer the text that the hash names. Read the note again."
        )


def check_free(store: Store, wanted: Sequence[str], moving: Note | None = None) -> None:
    if not paths.fit_together(wanted):
        raise Invalid("Two of these notes have one path, or one is inside the other.")
    ranges = sorted({bounds for path in wanted for bounds in paths.conflicting_ranges(path)})
    for some in sql.chunks(ranges):
        # A subquery with a limit makes both databases seek each range, not scan the store.
        [(taken,)] = sql.rows(
            f"WITH wanted (low, high) AS (VALUES {sql.marks(some, '(%s, %s)')})"
            " SELECT min((SELECT path FROM memories_note WHERE store_id = %s AND path >= low"
            " AND path < high AND id != %s ORDER BY path LIMIT 1)) FROM wanted",
            [*(bound for bounds in some for bound in bounds), store.pk, moving.pk if moving else 0],
        )
        if taken:
            raise PathConflict(
                f"The note at {taken} is at this path, above it or inside it.",
                field="path",
                conflicting_memory_id=store.notes.get(path=taken).public_id,
                conflicting_path=taken,
            )


def check_keys_free(store: Store, keys: Sequence[str]) -> None:
    for some in sql.chunks(keys):
        for taken in store.notes.filter(key__in=some).only("public_id")[:1]:
            raise Conflict(
                "Another memory now has this memory's key.", conflicting_memory_id=taken.public_id
            )


def count(store: Store, change: int) -> None:
    if store.note_count + change > store.capacity:
        raise Conflict(
            f"The store already holds {store.note_count:,} of its {store.capacity:,} notes. "
            "Delete one, or change one that is there."
        )
    store.note_count += change
    sql.execute(
        "UPDATE stores_store SET note_count = %s WHERE id = %s", [store.note_count, store.pk]
    )


def record(actor: Actor, notes: Sequence[Note], operation: Operation, now: datetime) -> None:
    """Save each note as a version. Every write ends here, so here passwords are refused."""
    gone = operation == Operation.DELETED
    if not gone:
        refuse_passwords(actor.tenant_id, map(attrgetter(*USER_TEXTS), notes))
    change = (operation.value, actor.id, sql.to_column(now))
    sql.execute_many(
        "INSERT INTO memories_version (operation, created_by, created_at, public_id, store_id,"
        " note_id, path, sha256, size, content, details, redacted_by)"
        " VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, '')",
        [
            (*change, note.version_id, note.store_id, note.public_id, note.path, *state)
            for note in notes
            for state in [(None,) * 4 if gone else version_columns(note)]
        ],
    )


def version_columns(note: Note) -> tuple[Any, ...]:
    return note.sha256, note.size, note.content, orjson.dumps(snapshot(note)).decode()


def index_item(note: Note, draft: Draft | None = None) -> index.Item:
    origin = origin_of(note)
    if draft and (draft.occurred_at, draft.origin) == (note.occurred_at, origin):
        return index.Item(note.pk, draft.analysed, note.expires_at)
    analysed = index.analyse(note.content, occurred_at=note.occurred_at, origin=origin)
    return index.Item(note.pk, analysed, note.expires_at)
