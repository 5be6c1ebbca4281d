"""Ending memories that a model names by their lines in `context`."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from django.db.models import QuerySet

from longmemory.core.prompt import inline
from longmemory.search.text import passages
from longmemory.search.text.speakers import merges_with_copies, named_speaker
from longmemory.tenants.actors import Actor
from memories.models import Note
from memories.notes.copies import end_memory
from memories.notes.details import origin_of
from stores.models import Store

NO_MATCH = "It fits no memory of this user."
AMBIGUOUS = "It fits several memories. Send its whole line, or delete one by its id."
SHARED = "It is a note of a shared store, which a save doesn't change."

DASH = re.compile(r"[-*•] ")
# A shared note's label also has its path.
LABEL = re.compile(r"\[(?P<day>\d{4}-\d\d-\d\d)(?P<rest>[^\]]*)\] ")
WORD = re.compile(r"\w+")
SPEAKER_CHARS = 260
WIDEST_OFFSET = timedelta(hours=14)


class Reading(NamedTuple):
    """One way to understand a line. Its own text could also start with a dash or a date."""

    text: str
    day: date | None = None


class Found(NamedTuple):
    """The notes of the one memory that a line names, or why there is none."""

    notes: list[Note]
    reason: str = ""


def find_outdated(store: Store | None, line: str, zone: tzinfo | None) -> Found:
    """This can read much of the store, so call it before the transaction."""
    line = inline(line)
    bare = line[2:] if DASH.match(line) else line
    readings = [Reading(line), Reading(bare)]
    if label := LABEL.match(bare):
        if "/" in label["rest"]:
            return Found([], SHARED)
        with suppress(ValueError):
            readings.insert(0, Reading(bare[label.end() :], date.fromisoformat(label["day"])))
    for reading in dict.fromkeys(readings):
        if store and reading.text and (notes := notes_shown_as(store, reading, zone)):
            return Found(notes) if is_one_memory(notes) else Found([], AMBIGUOUS)
    return Found([], NO_MATCH)


def notes_shown_as(store: Store, reading: Reading, zone: tzinfo | None) -> list[Note]:
    """Those that `context` shows so or, failing that, those that say it without their speaker."""
    notes = with_words_of(store.notes.all(), reading.text)
    if reading.day:
        if not date.min.year < reading.day.year < date.max.year:
            return []
        # Given no zone, the search that showed the day may have had any.
        start = datetime.combine(reading.day, time.min, zone or UTC)
        slack = timedelta() if zone else WIDEST_OFFSET
        end = start + timedelta(days=1)
        notes = notes.filter(occurred_at__gte=start - slack, occurred_at__lt=end + slack)
    ranked = [
        ((bool(reading.day and not start <= note.occurred_at < end), rank), note)
        for note in notes.iterator()
        for rank, text in forms_of(note)
        if text == reading.text
    ]
    best = min((rank for rank, _ in ranked), default=None)
    return list({note: None for rank, note in ranked if rank == best})


def with_words_of(notes: QuerySet[Note], text: str) -> QuerySet[Note]:
    """Narrowed to the notes that hold the text's longest words, a speaker's name aside."""
    name_end = max(text.rfind(": ", 0, SPEAKER_CHARS), 0)
    for word in sorted(set(WORD.findall(text, name_end)), key=len)[-3:]:
        notes = notes.filter(content__contains=word[:100])
    return notes


def forms_of(note: Note) -> Iterator[tuple[int, str]]:
    """The texts that name a note. Rank 0 is as `context` shows it, and 1 lacks the speaker."""
    name = origin_of(note).name if note.role else ""
    for start, end in {(0, len(note.content)), *passages.split(note.content)}:
        text = note.content[start:end]
        if name:
            yield from [(0, inline(f"{name}: {text}")), (1, inline(text))]
        else:
            yield from [(0, inline(text)), (1, inline(text[named_speaker(text)[1] :]))]


def is_one_memory(notes: list[Note]) -> bool:
    return len(notes) == 1 or all(
        note.sha256 == notes[0].sha256 and merges_with_copies(note.content, origin_of(note))
        for note in notes
    )


def end_outdated(*, actor: Actor, found: Found, keep: Collection[int]) -> Found:
    """End what was found, unless it has changed since, and answer what was ended."""
    for note in found.notes:
        if note.pk not in keep and Note.objects.filter(pk=note.pk, sha256=note.sha256).exists():
            return Found(end_memory(actor=actor, note=note, keep=keep))
    return Found([], found.reason or NO_MATCH)
