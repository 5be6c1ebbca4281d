"""Memories as the save call writes them: named by us, safe to retry, able to outdate another."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Invalid
from longmemory.tenants.actors import Actor
from memories.models import Note
from memories.notes import paths
from memories.notes.services import (
    Details,
    Draft,
    change_note,
    create_notes,
    delete_note,
    differences,
)
from stores.models import Store

DEFAULT_TOPIC = "notes"
RETRY_WINDOW = timedelta(minutes=10)


class Memory:
    """A memory to save. Making one analyses its text, so do that before the transaction."""

    def __init__(
        self, text: str, topic: str, details: Details, *, now: datetime, replaces: str | None = None
    ) -> None:
        self.details = details
        self.replaces = replaces
        path = f"/{topic or DEFAULT_TOPIC}/{secrets.token_hex(6)}.md"
        self.draft = Draft(path, text, Details(occurred_at=now) | details)

    @property
    def identity(self) -> tuple[str, str, datetime | None]:
        return self.draft.sha256, paths.topic_of(self.draft.path), self.details.get("occurred_at")


@dataclass
class Saved:
    note: Note
    action: str


def save_memories(*, actor: Actor, store: Store, memories: Mapping[int, Memory]) -> list[Saved]:
    """Save memories, given by their position in the request, as if one after another."""
    saved: list[Saved] = []
    with writing(store.lock_key):
        run = []
        for position, memory in memories.items():
            run.append(memory)
            if memory.replaces:  # What it outdates must be gone before the next can repeat it.
                saved += save_together(actor, store, run)
                outdate(actor, store, memory.replaces, saved[-1], position)
                run = []
        return saved + (save_together(actor, store, run) if run else [])


def save_together(actor: Actor, store: Store, memories: Sequence[Memory]) -> list[Saved]:
    notes = find_repeats(store, memories)
    new: dict[object, Memory] = {}
    for memory in memories:
        if memory.identity not in notes:
            new.setdefault(memory.identity, memory)
    if new:
        created = create_notes(actor=actor, store=store, drafts=[m.draft for m in new.values()])
        notes.update(zip(new, created, strict=True))
    saved = []
    for memory in memories:
        is_new = new.get(memory.identity) is memory
        note = notes[memory.identity]
        saved.append(Saved(note, "created") if is_new else update(actor, note, memory))
        notes[memory.identity] = saved[-1].note
    return saved


def find_repeats(store: Store, memories: Sequence[Memory]) -> dict[object, Note]:
    """The live notes that these memories repeat, by identity."""
    hashes = [memory.draft.sha256 for memory in memories]
    recent = clock.now() - RETRY_WINDOW
    wanted = {memory.identity for memory in memories}
    found: dict[object, int] = {}
    for note_id, sha256, path, occurred_at, created_at in sql.rows(
        "SELECT id, sha256, path, occurred_at, created_at FROM memories_note"
        f" WHERE store_id = %s AND sha256 IN ({sql.marks(hashes)})",
        [store.pk, *hashes],
    ):
        found[sha256, paths.topic_of(path), sql.from_column(occurred_at)] = note_id
        if sql.from_column(created_at) >= recent:
            found[sha256, paths.topic_of(path), None] = note_id
    repeats = {identity: found[identity] for identity in wanted & found.keys()}
    notes = store.notes.in_bulk(repeats.values()) if repeats else {}
    return {identity: notes[note_id] for identity, note_id in repeats.items()}


def update(actor: Actor, note: Note, memory: Memory) -> Saved:
    if not differences(note, memory.details):
        return Saved(note, "unchanged")
    return Saved(change_note(actor=actor, note=note, **memory.details), "updated")


def outdate(actor: Actor, store: Store, path: str, successor: Saved, position: int) -> None:
    """Delete the note at `path`, which keeps it in history."""
    if old := store.notes.filter(path=path).first():
        if old != successor.note:
            delete_note(actor=actor, note=old)
            if successor.action == "unchanged":
                successor.action = "updated"
    elif successor.action == "created" and not store.versions.filter(path=path).exists():
        raise Invalid(f"memories[{position}].replaces: This user has no memory at that path.")


def move_to_topic(note: Note, topic: str) -> str:
    """The note's path under another topic."""
    return f"/{topic or DEFAULT_TOPIC}/{note.path.rpartition('/')[2]}"
