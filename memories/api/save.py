"""The save call: memories, messages, preferences and events in one transaction."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from longmemory.core import clock
from longmemory.core.db.transactions import writing
from longmemory.tenants.actors import Actor
from longmemory.tenants.owners import ensure_owner, owner_lock_key
from memories.chat.messages import Message
from memories.chat.saving import Chat, save_chat
from memories.notes import paths
from memories.notes.details import Details
from memories.notes.outdated import Found, end_outdated, find_outdated
from memories.notes.saving import Memory, Saved, save_memories, skipped
from preferences.events.services import log_events, prepare_events
from preferences.services import prepare_preferences, save_preferences
from stores.services import ensure_own_store, find_own_store

# A model says "nothing" with an empty string, which must not cost the rest of its output.
EMPTY = "The text is empty."


def save(
    *,
    actor: Actor,
    user_id: str,
    memories: Sequence[dict[str, Any]] = (),
    messages: Sequence[Message] = (),
    conversation_id: str | None = None,
    outdated: Sequence[str] = (),
    preferences: Sequence[Any] = (),
    events: Sequence[dict[str, Any]] = (),
    timezone: ZoneInfo | None = None,
) -> dict[str, Any]:
    """Save what `SaveRequest` validated, and answer as `SaveResult`."""
    now = clock.now()
    prepared = prepare(memories, now, timezone)
    chat = None
    if messages:
        chat = Chat(
            tenant_id=actor.tenant_id,
            owner_name=user_id,
            conversation_id=conversation_id,
            messages=messages,
            now=now,
            zone=timezone,
        )
    store = find_own_store(actor.tenant_id, user_id) if outdated else None
    found = [find_outdated(store, line, timezone) for line in outdated]
    ops = prepare_preferences(preferences)
    drafts = prepare_events(events, timezone)
    saved = [skipped(EMPTY)] * len(memories)
    answer: dict[str, Any] = {"preferences": [], "events": []}
    with writing(owner_lock_key(actor.tenant_id, user_id)):
        if prepared or (chat and chat.sent):
            store = ensure_own_store(actor=actor, owner_name=user_id)
        if store and prepared:
            results = save_memories(actor=actor, store=store, memories=prepared)
            for position, result in zip(prepared, results, strict=True):
                saved[position] = result
        stated = {result.note.pk for result in saved if result.note}  # A call can't end these.
        if chat:
            saved += save_chat(actor=actor, store=store, chat=chat)
        found = [end_outdated(actor=actor, found=each, keep=stated) for each in found]
        if preferences or events:
            owner = ensure_owner(actor=actor, name=user_id)
            answer["preferences"] = save_preferences(
                actor=actor, owner=owner, ops=ops, zone=timezone
            )
            answer["events"] = log_events(actor=actor, owner=owner, drafts=drafts)
    outcomes = [ended(position, each) for position, each in enumerate(found)]
    return {"stored": list(map(stored, saved)), "outdated": outcomes, **answer}


def prepare(
    memories: Sequence[dict[str, Any]], now: datetime, zone: ZoneInfo | None
) -> dict[int, Memory]:
    """The memories that have a text, by their position in the request."""
    return {
        position: Memory(
            given["text"],
            given.get("topic", ""),
            details(given, zone),
            now=now,
            replaces=given.get("replaces"),
        )
        for position, given in enumerate(memories)
        if given["text"].strip()
    }


def details(given: dict[str, Any], zone: ZoneInfo | None) -> Details:
    """The details that a request gives, with its dates placed in its zone."""
    found = Details()
    if given.get("occurred_at"):
        found["occurred_at"] = clock.start_of(given["occurred_at"], zone)
    if "expires_at" in given:
        found["expires_at"] = (
            clock.end_of(given["expires_at"], zone) if given["expires_at"] else None
        )
    if "pinned" in given:
        found["pinned"] = given["pinned"]
    if "metadata" in given:
        found["metadata"] = given["metadata"]
    if given.get("key"):
        found["key"] = given["key"]
    return found


def stored(saved: Saved) -> dict[str, Any]:
    if not (note := saved.note):
        return {"path": None, "id": None, "action": saved.action, "reason": saved.reason}
    return {"path": paths.ROOT + note.path, "id": note.public_id, "action": saved.action}


def ended(index: int, found: Found) -> dict[str, Any]:
    outcome = {"action": "skipped", "reason": found.reason} if found.reason else {"action": "ended"}
    return {"index": index, "ids": [note.public_id for note in found.notes], **outcome}
