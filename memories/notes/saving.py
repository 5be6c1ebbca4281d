"""Memories as the save call writes them: named by us, safe to retry, able to outdate another."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from longmemory.core import clock
from longmemory.core.db.labels import canonical
from longmemory.core.db.transactions import lock
from longmemory.core.http.bodies import invalid_at
from longmemory.search.text.speakers import is_chat_line
from longmemory.tenants.actors import Actor
from memories.models import Note
from memories.notes import paths
from memories.notes.copies import end_memory
from memories.notes.details import Details
from memories.notes.retries import Signature, resent_lines, same_notes
from memories.notes.services import Draft, change_note, differences, insert_notes
from stores.models import Store
from stores.mounts import MOUNT_MARK, ROOT
from stores.tasks import is_mounted

DEFAULT_TOPIC = "notes"


class Memory:
    """A memory to save. Making one analyses its text, so do that before the transaction."""

    def __init__(
        self, text: str, topic: str, details: Details, *, now: datetime, replaces: str | None = None
    ) -> None:
        self.topic, self.details, self.replaces = topic, details, replaces
        self.draft = Draft(new_path(topic), text, Details(occurred_at=now) | details)
        self.key = details.get("key")
        self.is_line = not self.key and is_chat_line(text, self.draft.origin)
        self.signature = Signature(
            self.draft.sha256,
            paths.topic_of(self.draft.path),
            canonical(details.get("metadata", {})),
            details.get("occurred_at"),
        )
        # Memories of one call that share this are one memory. Each line of a chat is its own.
        self.identity: object = self.key or (
            self.draft.public_id if self.is_line else self.signature
        )


@dataclass
class Saved:
    note: Note | None
    action: str
    reason: str = ""


def skipped(reason: str) -> Saved:
    return Saved(None, "skipped", reason)


def new_path(topic: str = "") -> str:
    return f"/{topic or DEFAULT_TOPIC}/{secrets.token_hex(6)}.md"


def move_to_topic(note: Note, topic: str) -> str:
    """The note's path under another topic."""
    return f"/{topic or DEFAULT_TOPIC}/{note.path.rpartition('/')[2]}"


def check_topic(store: Store, topic: str, *place: str | int) -> None:
    """A memory meant for a shared store must not end up in the own one, and displace the mount."""
    if topic.startswith(MOUNT_MARK) and store.owner:
        folder = f"{ROOT}/{topic.partition('/')[0]}"
        if is_mounted(store.tenant_id, store.owner.name, folder):
            message = f"{folder} is a shared store. Write to it with the memory tool."
            raise invalid_at([*place, "topic"], message)


def save_memories(*, actor: Actor, store: Store, memories: Mapping[int, Memory]) -> list[Saved]:
    """Save memories, given by their position in the request, as if one after another.

    Call inside `writing`.
    """
    lock(store.lock_key)
    note_ids = find_repeats(store, list(memories.values()))
    saved: list[Saved] = []
    run = []
    for position, memory in memories.items():
        check_topic(store, memory.topic, "memories", position)
        run.append(memory)
        if memory.replaces:  # What it outdates must be gone before the next can repeat it.
            if old := store.notes.filter(path=memory.replaces).first():
                memory.draft.fields["replaces"] = old.public_id
            saved += save_together(actor, store, run, note_ids)
            replace(actor, store, memory.replaces, saved[-1], position)
            run = []
    return saved + save_together(actor, store, run, note_ids)


def find_repeats(store: Store, memories: Sequence[Memory]) -> dict[object, int]:
    """The ids of the notes that these memories are, by identity."""
    found: dict[object, int] = {}
    if keys := [memory.key for memory in memories if memory.key]:
        found.update(store.notes.filter(key__in=keys).values_list("key", "id"))
    unkeyed = [memory for memory in memories if not memory.key]
    if same := same_notes(store.pk, {m.signature: m.details.get("expires_at") for m in unkeyed}):
        plain = [memory.signature for memory in unkeyed if not memory.is_line]
        found.update({signature: same[signature][-1] for signature in plain if signature in same})
        lines = [memory for memory in unkeyed if memory.is_line]
        between = [signature.sha256 for signature in plain]
        resent = resent_lines(store.pk, [line.signature for line in lines], same, between)
        found.update({line.identity: id_ for line, id_ in zip(lines, resent, strict=True) if id_})
    return found


def save_together(
    actor: Actor, store: Store, memories: Sequence[Memory], note_ids: dict[object, int]
) -> list[Saved]:
    """Create the new ones in one batch, and add them to `note_ids`."""
    known = [note_ids[memory.identity] for memory in memories if memory.identity in note_ids]
    notes = Note.objects.in_bulk(known) if known else {}
    new: dict[object, Memory] = {}
    for memory in memories:
        if note_ids.get(memory.identity) not in notes:
            new.setdefault(memory.identity, memory)
    if new:
        created = insert_notes(actor, store, [memory.draft for memory in new.values()])
        for identity, note in zip(new, created, strict=True):
            note_ids[identity], notes[note.pk] = note.pk, note
    saved = []
    for memory in memories:
        note, action = notes[note_ids[memory.identity]], "created"
        if new.get(memory.identity) is not memory:
            note.store = store
            note, action = update(actor, note, memory)
            notes[note.pk] = note
        saved.append(Saved(note, action))
    return saved


def update(actor: Actor, note: Note, memory: Memory) -> tuple[Note, str]:
    """Fields that the memory leaves out stay, except a date or an expiry that no longer fits."""
    draft, details = memory.draft, memory.details.copy()
    if draft.content != note.content:
        details.setdefault("occurred_at", draft.occurred_at)
    if note.expires_at and note.expires_at <= clock.now():
        details.setdefault("expires_at", None)
    path = move_to_topic(note, memory.topic) if memory.topic else note.path
    if not differences(note, {"path": path, "content": draft.content, **details}):
        return note, "unchanged"
    changed = change_note(
        actor=actor, note=note, path=path, content=draft.content, draft=draft, **details
    )
    return changed, "updated"


def replace(actor: Actor, store: Store, path: str, successor: Saved, position: int) -> None:
    """End the memory at `path`, which keeps it in history."""
    if old := store.notes.filter(path=path).first():
        if successor.note and old != successor.note:
            end_memory(actor=actor, note=old, keep=[successor.note.pk])
            if successor.action == "unchanged":
                successor.action = "updated"
    elif successor.action == "created" and not store.versions.filter(path=path).exists():
        raise invalid_at(
            ["memories", position, "replaces"], "This user has no memory at that path."
        )
