"""What a note has besides its path and text, and how a version keeps it."""

from datetime import datetime
from typing import Any, TypedDict

from longmemory.search.text.speakers import Origin

TIMES = ("occurred_at", "expires_at")
ORIGIN = ("role", "speaker", "conversation_id", "key")
DETAILS = (*TIMES, *ORIGIN, "dated", "pinned", "metadata", "replaces")
USER_TEXTS = ("path", "content", "metadata", "key", "speaker", "conversation_id")


class Details(TypedDict, total=False):
    occurred_at: datetime
    dated: bool
    expires_at: datetime | None
    pinned: bool
    metadata: dict[str, Any]
    key: str | None
    role: str | None
    speaker: str | None
    conversation_id: str | None
    replaces: str | None


def origin_of(note: Any) -> Origin:
    """From a note, or any row with the columns in ORIGIN."""
    return origin_in({name: getattr(note, name) for name in ORIGIN})


def origin_in(details: Any) -> Origin:
    role, speaker, conversation, key = (details.get(name) or "" for name in ORIGIN)
    return Origin(role, speaker, conversation, bool(key))


def snapshot(note: Any) -> dict[str, Any]:
    """A note's details for its version, without the empty ones."""
    return {name: value for name in DETAILS if (value := getattr(note, name, None))}


def from_snapshot(kept: dict[str, Any]) -> Details:
    empty = dict.fromkeys(DETAILS) | {"dated": False, "pinned": False, "metadata": {}}
    times = {name: datetime.fromisoformat(kept[name]) for name in TIMES if kept.get(name)}
    details: Any = empty | kept | times
    return Details(**details)
