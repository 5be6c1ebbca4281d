"""Saving a call's `messages`: each new turn becomes a memory."""

from collections.abc import Sequence
from datetime import datetime, tzinfo

from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.db.transactions import lock
from longmemory.core.http.bodies import invalid_at
from longmemory.tenants.actors import Actor
from memories.chat.messages import SPEAKING_ROLES, Message
from memories.chat.turns import History, Sent, as_sent
from memories.models import Note
from memories.notes.details import Details
from memories.notes.saving import Saved, new_path, skipped
from memories.notes.services import MAX_CONTENT_BYTES, Draft, change_note, insert_notes
from stores.models import Store
from stores.passwords import Passwords, saved_passwords
from stores.services import find_own_store

NOT_SPOKEN = "Only a user's or an assistant's message is kept."
NO_TEXT = "It has no text."
TOO_LONG = f"It is longer than {MAX_CONTENT_BYTES:,} UTF-8 bytes."
HOLDS_PASSWORD = "It contains a saved password."
GONE = "It was saved before, and has since been forgotten or outdated."


class Chat:
    """Messages to save. Making one analyses the new ones, so do that before the transaction."""

    def __init__(
        self,
        *,
        tenant_id: int,
        owner_name: str,
        conversation_id: str | None,
        messages: Sequence[Message],
        now: datetime,
        zone: tzinfo | None = None,
    ) -> None:
        self.conversation_id, self.messages, self.now = conversation_id or None, messages, now
        # These three are keyed by a message's position in the call.
        self.reasons: dict[int, str] = {}
        self.sent: dict[int, Sent] = {}
        self.repeats: dict[int, int] = {}
        self.sort(saved_passwords(tenant_id), zone)
        store = find_own_store(tenant_id, owner_name)
        self.history: History | None = None
        resent = self.resent(self.history_in(store)) if store else {}
        self.drafts = {place: self.draft(place) for place in self.sent if place not in resent}

    def sort(self, passwords: Passwords, zone: tzinfo | None) -> None:
        first_with_id: dict[str | None, int] = {}
        for place, message in enumerate(self.messages):
            if reason := reason_to_skip(message, passwords):
                self.reasons[place] = reason
                continue
            occurred_at = clock.start_of(message.occurred_at, zone) if message.occurred_at else None
            sent = as_sent(self.conversation_id, message, occurred_at)
            first = first_with_id.setdefault(sent.id_hash, place) if sent.id_hash else place
            if first == place:
                self.sent[place] = sent
            elif self.messages[first].text == message.text:
                self.repeats[place] = first
            else:
                raise invalid_at(["messages", place, "id"], f"messages[{first}] has this id too.")

    def history_in(self, store: Store) -> History:
        """Read again if another call has come first."""
        if not (self.history and self.history.is_current(store.pk)):
            self.history = History(store.pk, self.conversation_id, list(self.sent.values()))
        return self.history

    def resent(self, history: History) -> dict[int, str]:
        pairs = zip(self.sent, history.resent, strict=True)
        return {place: note_id for place, note_id in pairs if note_id}

    def draft(self, place: int) -> Draft:
        message = self.messages[place]
        details = Details(
            occurred_at=self.sent[place].occurred_at or self.now,
            role=message.role,
            speaker=message.name or None,
            conversation_id=self.conversation_id,
        )
        return Draft(new_path(), message.text, details)


def reason_to_skip(message: Message, passwords: Passwords, beside: object = None) -> str:
    if not message.is_spoken:
        return NO_TEXT if message.role in SPEAKING_ROLES else NOT_SPOKEN
    if len(message.text.encode()) > MAX_CONTENT_BYTES:
        return TOO_LONG
    return HOLDS_PASSWORD if passwords.found_in([message.name, message.text, beside]) else ""


def save_chat(*, actor: Actor, store: Store | None, chat: Chat) -> list[Saved]:
    """What became of each message. Call inside `writing`.

    The store may be None if the chat has nothing to keep.
    """
    saved = {place: skipped(reason) for place, reason in chat.reasons.items()}
    if store and chat.sent:
        lock(store.lock_key)
        saved |= save_turns(actor, store, chat)
    for place, first in chat.repeats.items():
        note = saved[first].note
        saved[place] = Saved(note, "unchanged") if note else saved[first]
    return [saved[place] for place in range(len(chat.messages))]


def save_turns(actor: Actor, store: Store, chat: Chat) -> dict[int, Saved]:
    history = chat.history_in(store)
    note_ids = chat.resent(history)
    live = live_notes(store, list(note_ids.values()))
    saved = {}
    for place, note_id in note_ids.items():
        if not (note := live.get(note_id)):
            saved[place] = skipped(GONE)
        elif history.is_edit(chat.sent[place]):
            saved[place] = edit(actor, note, chat.messages[place])
        else:
            saved[place] = Saved(note, "unchanged")
    if new := [place for place in chat.sent if place not in note_ids]:
        if history.last and history.last.created_at > chat.now:
            # A call that began later has come first, and these turns must sort after its own.
            chat.now, chat.drafts = clock.now(), {}
        drafts = [chat.drafts.get(place) or chat.draft(place) for place in new]
        notes = insert_notes(actor, store, drafts)
        for place, note in zip(new, notes, strict=True):
            saved[place], note_ids[place] = Saved(note, "created"), note.public_id
    history.record([note_ids[place] for place in chat.sent])
    return saved


def live_notes(store: Store, note_ids: list[str]) -> dict[str, Note]:
    """With only the id and the path, which is all that an answer needs."""
    return {
        public_id: Note.from_db("default", ["id", "public_id", "store_id", "path"], row)
        for some in sql.chunks(note_ids)
        for row in sql.rows(
            "SELECT id, public_id, store_id, path FROM memories_note"
            f" WHERE public_id IN ({sql.marks(some)})",
            some,
        )
        for _, public_id, store_id, _ in [row]
        if store_id == store.pk
    }


def edit(actor: Actor, note: Note, message: Message) -> Saved:
    note.refresh_from_db(fields=note.get_deferred_fields())
    note = change_note(actor=actor, note=note, content=message.text, speaker=message.name or None)
    return Saved(note, "updated")
