"""An item of LangGraph's as a memory: its words are the text, and all of it is in the metadata."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from langgraph.store.base import PutOp, SearchItem, get_text_at_path

from ..calls import digest
from ..models import SavedMemory
from .filters import labels_of

TOPIC = "langgraph"
MAX_TEXT_BYTES = 102_400
NO_TEXT = "(not indexed)"

Namespace = tuple[str, ...]


def key_of(namespace: Namespace, key: str) -> str:
    """A hash, since theirs may be of any length and hold any character."""
    return f"{TOPIC}:{digest(*namespace, key)}"


def expiry(minutes: float | None) -> datetime | None:
    return None if minutes is None else datetime.now(UTC) + timedelta(minutes=minutes)


def as_memory(op: PutOp) -> dict[str, Any]:
    # As text, the value keeps its order of fields and numbers of any size.
    encoded = json.dumps(dict(op.value or {}), ensure_ascii=False)
    value, key = json.loads(encoded), key_of(op.namespace, op.key)
    text = indexed_text(value, op)
    return {
        "key": key,
        "topic": TOPIC,
        "text": text or NO_TEXT,
        "occurred_at": datetime.now(UTC),
        "expires_at": expiry(op.ttl),
        "metadata": {
            "namespace": op.namespace,
            "key": op.key,
            "value": encoded,
            "ttl": op.ttl,
            "id": key,
            "under": [digest(*op.namespace[:depth]) for depth in range(len(op.namespace) + 1)],
            "indexed": bool(text),
            **labels_of(value),
        },
    }


def indexed_text(value: dict[str, Any], op: PutOp) -> str:
    if op.index is None:
        texts = list(leaves(value))
    else:
        texts = [text for path in op.index or () for text in get_text_at_path(value, path)]
    joined = "\n".join(texts).replace("\0", " ").strip()
    return joined.encode(errors="replace")[:MAX_TEXT_BYTES].decode(errors="ignore")


def leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from leaves(each)
    elif value is not None:
        yield str(value)


def as_item(memory: SavedMemory, score: float | None = None) -> SearchItem:
    stored = memory.metadata
    value = json.loads(stored["value"])
    times = (memory.created_at, memory.occurred_at)
    return SearchItem(tuple(stored["namespace"]), stored["key"], value, *times, score)
