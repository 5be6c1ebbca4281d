"""Settling, dismissing and undoing findings."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db.models import Max, QuerySet

from longmemory.core.db import sql
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Conflict, Invalid, NotFound, Refused
from longmemory.maintenance.deletion import PAUSE_SECONDS
from longmemory.tenants.actors import Actor
from memories.dreams.models import Dream, Finding
from memories.dreams.services import check_ended
from memories.models import Note, Version
from memories.notes.history import restore_version
from memories.notes.services import changing, delete_note
from stores.models import Store

FINDING_NOT_FOUND = "Finding not found."
UNDONE_AT_ONCE = 5

Status = Finding.Status


def settle_finding(*, actor: Actor, finding: Finding, keep: str | None) -> Finding:
    """Keep one of the two notes and delete the other or, with None, keep both for good."""
    if keep is not None and keep not in finding.note_ids:
        raise Invalid("Must be one of the finding's memory_ids, or null.", field="keep")
    with locked(finding) as finding:
        if not finding.is_question:
            raise Refused("The dream made this change itself. To take it back, undo the finding.")
        if finding.status == Status.OPEN:
            removed = keep and remove_other(actor, finding, keep)
            mark(finding, Status.APPLIED if keep else Status.DISMISSED, removed or "")
        elif keep != kept_id(finding):
            raise Conflict("This finding was settled another way. Undo that first.")
    return finding


def kept_id(finding: Finding) -> str | None:
    live = [note.public_id for note in live_notes(finding).values()]
    return None if finding.status == Status.DISMISSED else "".join(live)


def remove_other(actor: Actor, finding: Finding, keep: str) -> str:
    """The last version of the note that goes, or "" if that has gone already."""
    notes = live_notes(finding)
    if keep not in notes:
        raise Conflict("The note to keep has been deleted. Keep the other, or dismiss this.")
    del notes[keep]
    for note in notes.values():
        check_as_read(finding, note)
        delete_note(actor=actor, note=note)
        return note.version_id
    return ""


def live_notes(finding: Finding) -> dict[str, Note]:
    notes = Note.objects.filter(public_id__in=finding.note_ids)
    return {note.public_id: note for note in notes if note.store_id == finding.store_id}


def check_as_read(finding: Finding, note: Note) -> None:
    read = Version.objects.filter(public_id__in=finding.version_ids, note_id=note.public_id)
    if not read.filter(sha256=note.sha256).exists():
        raise Conflict(f"{note.public_id} has been edited since the dream, so it was left alone.")


def undo_finding(*, actor: Actor, finding: Finding) -> Finding:
    """Take back its change. A question opens again; later dreams don't repeat a dream's change."""
    with locked(finding) as finding:
        if finding.status == Status.APPLIED and finding.kind == Finding.Kind.ADDED:
            for note in live_notes(finding).values():
                check_as_read(finding, note)
                delete_note(actor=actor, note=note)
        elif finding.removed_version_id:
            restore(actor, finding.removed_version_id)
        mark(finding, Status.OPEN if finding.is_question else Status.DISMISSED)
    return finding


def restore(actor: Actor, version_id: str) -> None:
    if not (version := Version.objects.filter(public_id=version_id, redacted_at=None).first()):
        raise Conflict("The deleted note is no longer in history, so it can't be brought back.")
    if not Note.objects.filter(public_id=version.note_id).exists():
        restore_version(actor=actor, version=version)


def undo_dream(*, actor: Actor, dream: Dream) -> list[Finding]:
    """Undo every applied finding, and answer those that can't be. It is safe to repeat."""
    check_ended(dream)
    applied = findings_of(dream).filter(status=Status.APPLIED).order_by("-pk")
    left = []
    for some in sql.chunks(list(applied), UNDONE_AT_ONCE):
        with changing(some[0].store):
            for finding in some:
                try:
                    undo_finding(actor=actor, finding=finding)
                except (Conflict, Invalid):
                    left.append(finding)
        time.sleep(PAUSE_SECONDS)
    return left


@contextmanager
def locked(finding: Finding) -> Iterator[Finding]:
    with writing(finding.store.lock_key):
        rows = Finding.objects.filter(pk=finding.pk, store__tenant=finding.store.tenant_id)
        if not (fresh := rows.first()):
            raise NotFound(FINDING_NOT_FOUND)
        yield fresh


def mark(finding: Finding, status: str, removed_version_id: str = "") -> None:
    """Each dream on a store asks an open question again, and one answer holds for them all."""
    same = Finding.objects.filter(
        store=finding.store_id, fingerprint=finding.fingerprint, note_ids=finding.note_ids
    )
    same.update(status=status, removed_version_id=removed_version_id)
    finding.status, finding.removed_version_id = status, removed_version_id


def findings_of(dream: Dream) -> QuerySet[Finding]:
    """None once the output store is deleted."""
    return dream.findings.filter(store__tenant=dream.tenant_id).select_related("store")


def open_questions(stores: Iterable[Store]) -> QuerySet[Finding]:
    """Those of each store's latest completed dream."""
    ids = [store.public_id for store in stores]
    completed = Dream.objects.filter(output_id__in=ids, status=Dream.Status.COMPLETED)
    latest = completed.values("output_id").annotate(last=Max("pk")).values("last")
    return Finding.objects.filter(dream__in=latest, status=Status.OPEN).order_by("pk")
