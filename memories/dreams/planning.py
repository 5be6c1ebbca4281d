"""What tidying a store would do. Nothing here writes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import fields
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Count, Sum
from django.utils.crypto import salted_hmac

from longmemory.core.db import sql
from longmemory.search.storage import tables
from longmemory.search.storage.corpus import Corpus
from memories.dreams.attempts import Failed
from memories.dreams.models import Finding
from memories.dreams.text.conflicts import Earlier
from memories.dreams.text.readings import Reading
from memories.dreams.text.repeats import Kept, fullest_first
from memories.models import Note
from stores.models import Store

MAX_NOTES, MAX_BYTES = 50_000, 20_000_000  # not counting a chat's messages
LINKED_NOTES, LINKED_CHARS = 10_000, 1000  # The model of changes reads the newest short notes.
COLUMNS = [field.name for field in fields(Reading)]

Pace = Callable[[Iterable[Any]], Iterable[Any]]
Kind = Finding.Kind


class Proposal(NamedTuple):
    kind: Finding.Kind
    notes: list[Reading]  # Unless it is a question, the last one goes.
    is_question: bool = False

    @property
    def fingerprint(self) -> str:
        if self.is_question:
            return fingerprint(*sorted(note.content for note in self.notes))
        return fingerprint(self.kind, self.notes[-1].path, self.notes[-1].content)


def fingerprint(*texts: str) -> str:
    """Keyed, so that it doesn't confirm a guess at a text that has been erased."""
    return salted_hmac("dreams", repr(texts), algorithm="sha256").hexdigest()[:32]


def dismissed(origin_id: str) -> set[str]:
    """The fingerprints of what was dismissed or undone in a store and in its dreams' copies."""
    found = Finding.objects.filter(dream__origin_id=origin_id, status=Finding.Status.DISMISSED)
    return set(found.values_list("fingerprint", flat=True))


def check_size(store: Store) -> None:
    held = store.notes.filter(role=None).aggregate(notes=Count("pk"), size=Sum("size", default=0))
    if held["notes"] > MAX_NOTES or held["size"] > MAX_BYTES:
        limits = f"{MAX_NOTES:,} notes and {MAX_BYTES // 1_000_000} MB"
        raise Failed("input_memory_store_too_large", f"A dream reads at most {limits}.")


def read_notes(store: Store, pace: Pace) -> list[Reading]:
    """All but a chat's lines, which a dream leaves as they are."""
    ids = store.notes.filter(role=None).values_list("pk", flat=True)
    rows = (
        row
        for some in sql.chunks(list(ids))
        for row in Note.objects.filter(pk__in=some).values_list(*COLUMNS)
    )
    notes = (Reading(*row) for row in pace(rows))
    return [
        note for note in notes if not note.is_chat_line and (note.statements or note.expires_at)
    ]


def has_expired(note: Reading | Note, now: datetime) -> bool:
    return bool(note.expires_at and note.expires_at <= now)


def propose(
    store: Store, now: datetime, ignored: Set[str], pace: Pace = iter
) -> Iterator[Proposal]:
    """The notes that can go, and then the questions about those that stay."""
    kept, staying = Kept(), []
    for note in pace(fullest_first(read_notes(store, pace))):
        if has_expired(note, now):
            if (proposal := Proposal(Kind.EXPIRED, [note])).fingerprint not in ignored:
                yield proposal
            continue
        if other := kept.replacement(note):
            if (proposal := Proposal(Kind.DUPLICATE, [other, note])).fingerprint not in ignored:
                yield proposal
                continue
        else:
            staying.append(note)
        kept.add(note)
    yield from (each for each in questions(store, staying, pace) if each.fingerprint not in ignored)


def questions(store: Store, notes: list[Reading], pace: Pace) -> Iterator[Proposal]:
    notes = sorted(notes, key=lambda note: (note.occurred_at, note.pk))
    earlier, links = Earlier(), change_links(store, notes)
    for note in pace(notes):
        conflicts, repeats = earlier.compare(note, links.get(note, {}))
        yield from (Proposal(Kind.CONFLICT, [old, note], True) for old in conflicts)
        yield from (Proposal(Kind.DUPLICATE, [old, note], True) for old in repeats)
        earlier.add(note)


def change_links(store: Store, notes: list[Reading]) -> dict[Reading, dict[Reading, float]]:
    """For each note, the earlier ones that it may end, each with its probability."""
    short = [note for note in notes if len(note.content) <= LINKED_CHARS]
    by_ref = {note.pk: note for note in short[-LINKED_NOTES:]}
    links: dict[Reading, dict[Reading, float]] = defaultdict(dict)
    if len(corpus := corpus_of(store, by_ref)):
        refs, (old, new, chances) = corpus.entries.ref, corpus.facts.links
        for before, after, chance in zip(refs[old], refs[new], chances.tolist(), strict=True):
            links[by_ref[after]][by_ref[before]] = chance
    return links


def corpus_of(store: Store, note_ids: Iterable[int]) -> Corpus:
    return Corpus.of(tables.rows_of(tables.ids_of_refs(store.scope_id, list(note_ids))))
