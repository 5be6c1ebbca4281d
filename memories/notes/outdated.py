"""Ending memories that a model names by their lines in `context`."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from hashlib import sha256
from typing import NamedTuple

from django.db.models import Q, QuerySet

from longmemory.core import clock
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
SHORT_WORD = 3
ANSWER_WORDS = 3
DAY = timedelta(days=1)
WIDEST_OFFSET = timedelta(hours=14)


class Found(NamedTuple):
    """The notes of the one memory that a line names, or why there is none."""

    notes: list[Note]
    reason: str = ""


def find_outdated(store: Store | None, line: str, zone: tzinfo | None) -> Found:
    """This can read much of the store, so call it before the transaction."""
    line = inline(line)
    text, day = (line[2:] if DASH.match(line) else line), None
    if label := LABEL.match(text):
        if "/" in label["rest"]:
            return Found([], SHARED)
        with suppress(ValueError):
            day = clock.start_of(clock.parse(label["day"]), zone)
            text = text[label.end() :]
    if not (store and text):
        return Found([], NO_MATCH)
    notes = store.notes.all()
    found = on_day(notes, text, day, zone) if day else best_fits(with_words_of(notes, text), text)
    if not found and text != line:  # A memory's own text may start with a dash or a date.
        found = best_fits(with_text(notes, line), line)
    if not found:
        return Found([], NO_MATCH)
    return Found(found) if is_one_memory(found) else Found([], AMBIGUOUS)


def on_day(notes: QuerySet[Note], text: str, start: datetime, zone: tzinfo | None) -> list[Note]:
    # Given no zone, the search that showed the day may have had any.
    for slack in [timedelta()] if zone else [timedelta(), WIDEST_OFFSET]:
        period = {"occurred_at__gte": start - slack, "occurred_at__lt": start + DAY + slack}
        if found := best_fits(holding_words(notes.filter(**period), longest_words(text)), text):
            return found
    return []


def with_words_of(notes: QuerySet[Note], text: str) -> QuerySet[Note]:
    """Short words narrow too little, so a text of only those must be stored exactly so."""
    words = longest_words(text)
    is_distinctive = words and len(words[-1]) > SHORT_WORD
    return holding_words(notes, words) if is_distinctive else with_text(notes, text)


def longest_words(text: str) -> list[str]:
    """A message's text lacks its speaker's name, so they are taken from after it."""
    name_end = max(text.find(": "), 0)
    return sorted(set(WORD.findall(text, name_end)), key=len)[-3:]


def holding_words(notes: QuerySet[Note], words: list[str]) -> QuerySet[Note]:
    return notes.filter(*(Q(content__contains=word[:100]) for word in words))


def with_text(notes: QuerySet[Note], text: str) -> QuerySet[Note]:
    texts = (text, text.partition(": ")[2])
    return notes.filter(sha256__in=[sha256(each.encode()).hexdigest() for each in texts])


def best_fits(notes: QuerySet[Note], text: str) -> list[Note]:
    """Those that `context` shows so or, failing that, those that say it without their speaker."""
    fits = [(rank, n) for n in notes.iterator() for rank, form in forms_of(n) if form == text]
    best = min((rank for rank, _ in fits), default=None)
    return list({note: None for rank, note in fits if rank == best})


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
    """Whether they all say the same thing, which two answers of "yes" don't."""
    if len(notes) == 1:
        return True
    if len({(note.sha256, note.role, note.speaker, note.key) for note in notes}) > 1:
        return False
    text, origin = notes[0].content, origin_of(notes[0])
    said = WORD.findall(text, named_speaker(text)[1])
    return merges_with_copies(text, origin) or len(said) > ANSWER_WORDS


def end_outdated(*, actor: Actor, found: Found, keep: Collection[int]) -> Found:
    """End what was found, unless it has changed since, and answer what was ended."""
    ended: list[Note] = []
    for note in found.notes:
        if note.pk not in keep and Note.objects.filter(pk=note.pk, sha256=note.sha256).exists():
            ended += end_memory(actor=actor, note=note, keep=keep)
    return Found(ended, "" if ended else found.reason or NO_MATCH)
