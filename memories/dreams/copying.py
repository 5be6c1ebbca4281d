"""The notes that a dream writes: a copy of its input, and the lasting facts of conversations."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, cast

from longmemory.core import clock
from longmemory.core.errors import Conflict, Invalid
from memories.dreams import planning
from memories.dreams.attempts import Attempt, Failed, batches
from memories.dreams.erasing import intact_versions
from memories.dreams.models import Copy, Finding
from memories.dreams.services import conversations
from memories.dreams.text.readings import Reading
from memories.dreams.text.repeats import Kept
from memories.dreams.text.statements import statements_of
from memories.models import Conversation, Note
from memories.notes.details import DETAILS, Details
from memories.notes.errors import PathConflict
from memories.notes.services import Draft, create_notes
from stores.models import Store
from stores.services import update

LASTING = 0.5  # the probability from which a message is taken for a lasting fact


class Taken(NamedTuple):
    source: Note
    draft: Draft


def copy_notes(attempt: Attempt, source: Store, target: Store) -> None:
    dream = attempt.dream
    ids = sorted(source.notes.filter(pk__gt=dream.copied_through).values_list("pk", "size"))
    for some in batches(ids, lambda row: row[1]):
        notes = Note.objects.filter(pk__in=[pk for pk, _ in some]).order_by("pk")
        taken = [Taken(note, copy_of(note)) for note in attempt.paced(notes)]
        with attempt.writing(source, target):
            attempt.store(source.public_id)
            write(attempt, source, target, taken)
            update(dream, copied_through=some[-1][0])


def copy_of(note: Note) -> Draft:
    details = {name: getattr(note, name) for name in DETAILS if name != "replaces"}
    draft = Draft(note.path, note.content, cast(Details, details))
    draft.fields |= {"created_at": note.created_at, "updated_at": note.updated_at}
    return draft


def write(attempt: Attempt, source: Store, target: Store, taken: Sequence[Taken]) -> list[Note]:
    """Write those whose sources haven't been erased since they were read. Hold both locks."""
    intact = intact_versions(target.tenant_id, [each.source.version_id for each in taken])
    if not (taken := [each for each in taken if each.source.version_id in intact]):
        return []
    drafts = [each.draft for each in taken]
    try:
        notes = create_notes(actor=attempt.actor, store=target, drafts=drafts)
    except Conflict:
        notes = [write_anywhere(attempt, target, draft) for draft in drafts]
    Copy.objects.bulk_create(copies(source, [each.source for each in taken], notes))
    return notes


def write_anywhere(attempt: Attempt, target: Store, draft: Draft) -> Note:
    """A path can be taken, as when a note was moved while its store was being copied."""
    with suppress(PathConflict):
        return create_notes(actor=attempt.actor, store=target, drafts=[draft])[0]
    elsewhere = replace(draft, path=f"/{draft.public_id}.md")
    return create_notes(actor=attempt.actor, store=target, drafts=[elsewhere])[0]


def copies(source: Store, originals: list[Note], notes: list[Note]) -> Iterator[Copy]:
    """Erasing a copy redacts it, which in turn reaches the copies of that copy."""
    ids = [note.public_id for note in originals]
    copied = Copy.objects.filter(store=source, note_id__in=ids).values_list("note_id", flat=True)
    personal = set(ids if source.owner_id else copied)
    for original, note in zip(originals, notes, strict=True):
        if original.public_id in personal:
            yield Copy(
                store=note.store,
                note_id=note.public_id,
                source_store_id=source.public_id,
                source_note_id=original.public_id,
                source_version_id=original.version_id,
            )


def add_facts(attempt: Attempt, target: Store, ignored: set[str]) -> None:
    """Add each lasting fact that the store doesn't have, and hasn't had from an earlier dream."""
    dream, now = attempt.dream, clock.now()
    chats = list(conversations(dream.tenant_id, dream.session_ids))
    if len(chats) < len(dream.session_ids):
        raise Failed("input_session_unavailable", "One of the conversations was forgotten.")
    added = Finding.objects.filter(
        kind=Finding.Kind.ADDED, store__public_id__in=[dream.input_id, dream.output_id]
    )
    ignored = ignored.union(added.values_list("fingerprint", flat=True))
    kept = Kept()
    for note in attempt.paced(planning.read_notes(target, attempt.paced)):
        if not planning.has_expired(note, now):
            kept.add(note)
    for chat in attempt.paced(chats):
        folder = folder_for(chat, dream.input_id)
        for message, text in attempt.paced(lasting_facts(chat)):
            path = f"{folder}/{secrets.token_hex(6)}.md"
            fact = Reading(0, "", "", path, text, message.occurred_at)
            mark = planning.fingerprint(message.public_id, text)
            if mark not in ignored and not is_known(fact, kept):
                add_fact(attempt, chat.store, target, Taken(message, draft_of(fact, message)), mark)
            kept.add(fact)


def folder_for(chat: Conversation, input_id: str) -> str:
    """Outside a user's own store, the path says who "I" is."""
    if chat.store.public_id == input_id or not chat.store.owner:
        return "/facts"
    return f"/users/{chat.store.owner.name[:100]}"


def lasting_facts(chat: Conversation) -> Iterator[tuple[Note, str]]:
    """Passages of the user's messages. A bare answer or question says nothing alone."""
    corpus = planning.corpus_of(chat.store, chat.notes.values_list("pk", flat=True))
    if not len(corpus):
        return
    entries = corpus.entries
    is_fact = (corpus.facts.probability > LASTING) & ~corpus.timeline.is_short_answer
    for row in is_fact.nonzero()[0].tolist():
        for message in Note.objects.filter(pk=entries.ref.item(row), role="user"):
            text = message.content[entries.start[row] : entries.end[row]]
            if not planning.has_expired(message, clock.now()) and not is_bare_question(text):
                yield message, text


def is_bare_question(text: str) -> bool:
    return all("?" in each.words and "i" not in each.optional for each in statements_of(text))


def is_known(fact: Reading, kept: Kept) -> bool:
    holders = (
        note for subject in {fact.subject, frozenset[str]()} for note in kept.saying(fact, subject)
    )
    return any(fact.day in ("", note.day) for note in holders)


def draft_of(fact: Reading, message: Note) -> Draft:
    details = Details(occurred_at=message.occurred_at, expires_at=message.expires_at)
    return Draft(fact.path, fact.content, details)


def add_fact(attempt: Attempt, source: Store, target: Store, taken: Taken, mark: str) -> None:
    # Invalid: the message holds a password that was saved after it.
    with suppress(Invalid), attempt.writing(source, target):
        for note in write(attempt, source, target, [taken]):
            Finding.objects.create(
                dream=attempt.dream,
                store=target,
                kind=Finding.Kind.ADDED,
                status=Finding.Status.APPLIED,
                is_question=False,
                note_ids=[note.public_id],
                version_ids=[note.version_id],
                fingerprint=mark,
            )
