"""Finding the stored notes that a save repeats."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import orjson

from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.db.labels import canonical
from memories.chat import overlap
from memories.notes import paths

RETRY_WINDOW = timedelta(minutes=10)


class Signature(NamedTuple):
    """What a retry has in common with the first try."""

    sha256: str
    topic: str
    metadata: bytes
    occurred_at: datetime | None  # None stands for any that was saved within RETRY_WINDOW.


def same_notes(
    store_id: int, expiries: dict[Signature, datetime | None]
) -> dict[Signature, list[int]]:
    """The ids of the notes with each signature, oldest first.

    An expired note counts only if the call gives that very expiry again.
    """
    if not (hashes := list({signature.sha256 for signature in expiries})):
        return {}
    now = clock.now()
    found = defaultdict(list)
    for note_id, sha256, path, metadata, *times in sql.rows(
        "SELECT id, sha256, path, metadata, occurred_at, created_at, expires_at FROM memories_note"
        f" WHERE store_id = %s AND sha256 IN ({sql.marks(hashes)})"
        " AND key IS NULL AND role IS NULL",
        [store_id, *hashes],
    ):
        occurred_at, created_at, expires_at = (time and sql.from_column(time) for time in times)
        shared = sha256, paths.topic_of(path), canonical(orjson.loads(metadata))
        for time in [occurred_at, None] if created_at >= now - RETRY_WINDOW else [occurred_at]:
            signature = Signature(*shared, time)
            is_live = expires_at is None or expires_at > now
            if signature in expiries and (is_live or expires_at == expiries[signature]):
                found[signature].append(note_id)
    return {signature: sorted(ids) for signature, ids in found.items()}


def resent_lines(
    store_id: int,
    lines: Sequence[Signature],
    same: dict[Signature, list[int]],
    between: Sequence[str],
) -> list[int | None]:
    """For each `Name: text` line of a call, the note that it was saved as, if any.

    `between` has the hashes of the call's other memories, which may lie between its lines.
    """
    ids = {line: overlap.bounded(same.get(line, [])) for line in lines}
    following = next_notes(store_id, set().union(*ids.values()), between)
    previous = {next_id: note_id for note_id, (next_id, _) in following.items()}
    now, times_seen = clock.now(), set()
    candidates = []
    for line in lines:
        stored = []
        for note_id in ids[line]:
            _, next_at = following.get(note_id, (None, None))
            is_last = next_at is None or next_at > (line.occurred_at or now)
            is_certain = is_last and bool(line.occurred_at) and line.occurred_at not in times_seen
            stored.append(
                overlap.Stored(note_id, note_id, previous.get(note_id), is_last, False, is_certain)
            )
        candidates.append(stored)
        times_seen.add(line.occurred_at)
    return [line and line.note for line in overlap.match(candidates)]


def next_notes(
    store_id: int, note_ids: set[int], leaving_out: Sequence[str]
) -> dict[int, tuple[int, datetime]]:
    """For each note, the id and time of the memory that follows it in time order."""
    hashes = ["", *leaving_out]
    return {
        note_id: (next_id, sql.from_column(next_at))
        for some in sql.chunks(note_ids)
        for note_id, next_id, next_at in sql.rows(
            "SELECT n.id, later.id, later.occurred_at FROM memories_note n"
            " JOIN memories_note later ON later.id = ("
            "  SELECT id FROM memories_note WHERE store_id = %s"
            "  AND (occurred_at, id) > (n.occurred_at, n.id) AND key IS NULL AND role IS NULL"
            f" AND sha256 NOT IN ({sql.marks(hashes)}) ORDER BY occurred_at, id LIMIT 1"
            f") WHERE n.id IN ({sql.marks(some)})",
            [store_id, *hashes, *some],
        )
    }
