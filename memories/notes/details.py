"""What a note has besides its path and text, and how a version keeps it."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypedDict, cast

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
    return Origin(note.role or "", note.speaker or "", note.conversation_id or "", bool(note.key))


def origin_in(details: Mapping[str, Any]) -> Origin:
    get = details.get
    return Origin(
        get("role") or "", get("speaker") or "", get("conversation_id") or "", bool(get("key"))
    )


def snapshot(note: Any) -> dict[str, Any]:
    """A note's details for its version, without the empty ones."""
    return {name: value for name in DETAILS if (value := getattr(note, name))}


def from_snapshot(kept: dict[str, Any]) -> Details:
    empty = dict.fromkeys(DETAILS) | {"dated": False, "pinned": False, "metadata": {}}
    times = {name: datetime.fromisoformat(kept[name]) for name in TIMES if kept.get(name)}
    return cast(Details, empty | kept | times)
