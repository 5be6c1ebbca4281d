"""Findings together with their notes, for a person or an agent to read."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from longmemory.core.db import sql
from memories.dreams.models import Finding
from memories.models import Note, Version


class Side(NamedTuple):
    """A note as it is now or, once deleted, as the dream read it. Redacted, it has no path."""

    id: str
    is_live: bool = False
    path: str | None = None
    text: str | None = None
    at: datetime | None = None


def with_notes(findings: Sequence[Finding]) -> list[tuple[Finding, list[Side]]]:
    sides: dict[tuple[int, str], Side] = {}
    for some in sql.chunks(findings, 100):
        read = [version_id for finding in some for version_id in finding.version_ids]
        for old in Version.objects.filter(public_id__in=read):
            sides[old.store_id, old.note_id] = Side(
                old.note_id, False, old.path, old.content, old.created_at
            )
        for note in Note.objects.filter(public_id__in=[id_ for f in some for id_ in f.note_ids]):
            sides[note.store_id, note.public_id] = Side(
                note.public_id, True, note.path, note.content, note.occurred_at
            )
    return [
        (finding, [sides.get((finding.store_id, id_), Side(id_)) for id_ in finding.note_ids])
        for finding in findings
    ]
