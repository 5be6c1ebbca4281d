"""Search shows identical texts as one memory, so a change to one must reach them all."""

from collections.abc import Collection
from typing import Unpack

from longmemory.core.db import sql
from longmemory.search.text.speakers import merges_with_copies
from longmemory.tenants.actors import Actor
from memories.models import Note, Operation, Version
from memories.notes.details import Details, origin_in, origin_of
from memories.notes.services import Draft, change_note, changing, current, redraft, remove
from stores.models import Store

SHARED_DETAILS = ("pinned", "expires_at")  # Each copy keeps its own date, topic and metadata.


def with_copies(note: Note) -> list[Note]:
    """The note, then the others in its store that search shows as the same result."""
    if not (note.content.strip() and merges_with_copies(note.content, origin_of(note))):
        return [note]
    same_text = note.store.notes.filter(sha256=note.sha256).exclude(pk=note.pk)
    others = same_text.defer("content", "metadata")
    return [note, *(each for each in others if merges_with_copies(note.content, origin_of(each)))]


def ended_copies(store: Store, note_id: str) -> set[str]:
    """The ids of the copies that were replaced or outdated together with this deleted note."""
    versions = Version.objects.filter(note_id=note_id).order_by("created_at", "id")
    last, text = versions.last(), versions.exclude(content=None).last()
    if not (last and text):
        return set()
    together = store.versions.filter(operation=Operation.DELETED, created_at=last.created_at)
    same_text = Version.objects.filter(note_id__in=together.values("note_id"), sha256=text.sha256)
    copies = {
        public_id
        for public_id, details in same_text.values_list("note_id", "details")
        if merges_with_copies(text.content or "", origin_in(details or {}))
    }
    if note_id not in copies:
        return set()
    restored = Note.objects.filter(public_id__in=copies).values_list("public_id", flat=True)
    return copies.difference(restored)


def correct_memory(
    *,
    actor: Actor,
    note: Note,
    path: str | None = None,
    content: str | None = None,
    expected_sha256: str | None = None,
    draft: Draft | None = None,
    **details: Unpack[Details],
) -> Note:
    """Change a memory. Its text, pin and expiry change in every copy."""
    if content is not None and not draft:
        draft = redraft(note, content, details.get("occurred_at"))
    shared: Details = {name: details[name] for name in SHARED_DETAILS if name in details}  # type: ignore[assignment,literal-required]
    with changing(note.store):
        note, *others = with_copies(current(note))
        note = change_note(
            actor=actor,
            note=note,
            path=path,
            content=content,
            expected_sha256=expected_sha256,
            draft=draft,
            **details,
        )
        for other in others if content is not None or shared else ():
            change_note(actor=actor, note=other, content=content, draft=draft, **shared)
    return note


def end_memory(*, actor: Actor, note: Note, keep: Collection[int] = ()) -> list[Note]:
    """Delete a memory and its copies, but for the ids in `keep`. They stay in history."""
    with changing(note.store):
        ended = [each for each in with_copies(current(note)) if each.pk not in keep]
        for some in sql.chunks(ended):
            remove(actor, note.store, some)
    return ended
