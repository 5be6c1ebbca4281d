"""Running dreams. Each step can be repeated, so any node can take up one that was cut short."""

import logging
from contextlib import suppress

from django.db import InterfaceError, OperationalError
from django.db.models import QuerySet

from longmemory.core import clock
from longmemory.core.errors import DomainError, NotFound, Unavailable
from longmemory.core.processes import start_module
from memories.dreams import copying, planning
from memories.dreams.attempts import Attempt, Failed, Stopped, batches
from memories.dreams.models import Dream, Finding
from memories.dreams.planning import Proposal
from memories.dreams.services import LEASE, locked
from memories.models import Note
from memories.notes.services import remove
from stores.models import SHARED_CAPACITY, Store
from stores.services import create_store, update

logger = logging.getLogger("longmemory.dreams")

MAX_ATTEMPTS = 10
SMALL_NOTES, SMALL_BYTES = 300, 100_000


def waiting() -> QuerySet[Dream]:
    """Those that haven't started, or whose process has stopped, oldest first."""
    unended = Dream.objects.filter(ended_at=None, tenant__erased=False)
    return unended.filter(leased_until__lte=clock.now()).order_by("pk")


def run_dreams() -> None:
    while dream := waiting().first():
        if is_small(dream):
            run(dream)
            continue
        with start_module("memories.dreams.process", dream.pk) as child:
            if status := child.wait():
                raise Unavailable(f"The process of {dream.public_id} ended with status {status}.")


def is_small(dream: Dream) -> bool:
    """Whether it takes less than starting a process does."""
    notes = Note.objects.filter(store__public_id=dream.input_id)
    sizes = list(notes.values_list("size", flat=True)[:SMALL_NOTES])
    return len(sizes) < SMALL_NOTES and sum(sizes) < SMALL_BYTES


def run(dream: Dream) -> None:
    """Does nothing if another process has taken the dream since it was read."""
    with suppress(Stopped, NotFound):
        attempt = claim(dream)
        error = outcome(attempt)
        with attempt.writing():
            status = Dream.Status.FAILED if error else Dream.Status.COMPLETED
            update(attempt.dream, status=status, error=error, ended_at=clock.now())


def claim(seen: Dream) -> Attempt:
    with locked(seen) as dream:
        if dream.ended_at or (dream.attempt, dream.leased_until) != (
            seen.attempt,
            seen.leased_until,
        ):
            raise Stopped
        lease = {"attempt": dream.attempt + 1, "leased_until": clock.now() + LEASE}
        update(dream, status=Dream.Status.RUNNING, **lease)
    return Attempt(dream)


def outcome(attempt: Attempt) -> dict[str, str] | None:
    """The dream's error, if any. A fault of the database is raised, so that it is tried again."""
    try:
        perform(attempt)
    except (Stopped, Unavailable, OperationalError, InterfaceError):
        raise
    except Failed as failure:
        return failure.error
    except DomainError as refusal:
        return {"type": refusal.type, "message": refusal.message}
    except Exception:
        logger.exception("Dream %s failed", attempt.dream.public_id)
        return {"type": "internal_error", "message": "The server's log has the cause."}
    return None


def perform(attempt: Attempt) -> None:
    dream = attempt.dream
    if dream.attempt > MAX_ATTEMPTS:
        raise Failed("timeout", f"The dream was cut short {MAX_ATTEMPTS} times.")
    source = attempt.store(dream.input_id)
    planning.check_size(source)
    target = open_output(attempt, source)
    if not dream.in_place:
        copying.copy_notes(attempt, source, target)
    ignored = planning.dismissed(dream.origin_id)
    if dream.session_ids:
        copying.add_facts(attempt, target, ignored)
    ignored.update(dream.findings.filter(is_question=True).values_list("fingerprint", flat=True))
    proposals = planning.propose(target, clock.now(), ignored, attempt.paced)
    for some in batches(proposals, lambda each: len(each.notes[-1].content)):
        apply(attempt, target, some)


def open_output(attempt: Attempt, source: Store) -> Store:
    dream = attempt.dream
    if not dream.output_id:
        with attempt.writing():
            output = source if dream.in_place else new_output(attempt, source)
            update(dream, output_id=output.public_id)
    return attempt.store(dream.output_id)


def new_output(attempt: Attempt, source: Store) -> Store:
    if source.note_count > SHARED_CAPACITY:
        message = f"A new store holds {SHARED_CAPACITY:,} notes. Tidy this one in place."
        raise Failed("input_memory_store_too_large", message)
    if source.owner_id:  # Its name is the user's, and would outlast their erasure.
        return create_store(actor=attempt.actor, name=f"Dream {attempt.dream.public_id}")
    return create_store(
        actor=attempt.actor,
        name=f"{source.name.removesuffix(' (tidied)')[:246]} (tidied)",
        description=source.description,
        metadata=source.metadata,
    )


def apply(attempt: Attempt, store: Store, proposals: list[Proposal]) -> None:
    """Leaves out a proposal if any of its notes has changed since it was read."""
    ids = {note.pk for proposal in proposals for note in proposal.notes}
    with attempt.writing(store):
        store = attempt.store(store.public_id)
        notes = Note.objects.filter(pk__in=ids).only("public_id", "version_id", "store", "path")
        live = {note.version_id: note for note in notes}
        proposals = [p for p in proposals if all(note.version_id in live for note in p.notes)]
        Finding.objects.bulk_create(finding_of(each, attempt.dream, store) for each in proposals)
        if going := [live[p.notes[-1].version_id] for p in proposals if not p.is_question]:
            remove(attempt.actor, store, going)


def finding_of(proposal: Proposal, dream: Dream, store: Store) -> Finding:
    kind, notes, is_question = proposal
    return Finding(
        dream=dream,
        store=store,
        kind=kind,
        status=Finding.Status.OPEN if is_question else Finding.Status.APPLIED,
        is_question=is_question,
        note_ids=[note.public_id for note in notes],
        version_ids=[note.version_id for note in notes],
        fingerprint=proposal.fingerprint,
        removed_version_id="" if is_question else notes[-1].version_id,
    )
