"""The save call: memories, preferences and events in one transaction."""

from collections.abc import Sequence
from typing import Any
from zoneinfo import ZoneInfo

from longmemory.core import clock
from longmemory.core.db.transactions import writing
from longmemory.tenants.actors import Actor
from longmemory.tenants.owners import ensure_owner, owner_lock_key
from memories.notes import paths
from memories.notes.saving import Memory, Saved, save_memories
from memories.notes.services import Details
from preferences.events.services import log_events, prepare_events
from preferences.services import prepare_preferences, save_preferences
from stores.services import ensure_own_store

# A model says "nothing" with an empty string, which must not cost the rest of its output.
SKIPPED = {"path": None, "id": None, "action": "skipped", "reason": "The text is empty."}


def save(
    *,
    actor: Actor,
    user_id: str,
    memories: Sequence[dict[str, Any]] = (),
    preferences: Sequence[Any] = (),
    events: Sequence[dict[str, Any]] = (),
    timezone: ZoneInfo | None = None,
) -> dict[str, Any]:
    """Save what `SaveRequest` validated, and answer as `SaveResult`."""
    prepared = prepare(memories, timezone)
    ops = prepare_preferences(preferences)
    drafts = prepare_events(events, timezone)
    answer: dict[str, Any] = {"stored": [SKIPPED] * len(memories), "preferences": [], "events": []}
    with writing(owner_lock_key(actor.tenant_id, user_id)):
        if prepared:
            store = ensure_own_store(actor=actor, owner_name=user_id)
            saved = save_memories(actor=actor, store=store, memories=prepared)
            for position, result in zip(prepared, saved, strict=True):
                answer["stored"][position] = stored(result)
        if preferences or events:
            owner = ensure_owner(actor=actor, name=user_id)
            answer["preferences"] = save_preferences(
                actor=actor, owner=owner, ops=ops, zone=timezone
            )
            answer["events"] = log_events(actor=actor, owner=owner, drafts=drafts)
    return answer


def prepare(memories: Sequence[dict[str, Any]], zone: ZoneInfo | None) -> dict[int, Memory]:
    """The memories that have a text, by their position in the request."""
    now = clock.now()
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
    return found


def stored(saved: Saved) -> dict[str, Any]:
    return {
        "path": paths.ROOT + saved.note.path,
        "id": saved.note.public_id,
        "action": saved.action,
    }
