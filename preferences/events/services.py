"""Logging and deleting events."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from longmemory.core import clock
from longmemory.core.db.scrubbing import request_scrub
from longmemory.core.db.transactions import writing
from longmemory.core.erasures import report_erased
from longmemory.core.errors import Invalid, NotFound
from longmemory.search import services as index
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Owner
from longmemory.tenants.owners import ensure_owner, owner_lock_key
from preferences import revisions
from preferences.assertions import contexts, habits
from preferences.events import indexing
from preferences.events.models import Event, Part
from preferences.events.payloads import shows_a_liking, signals
from preferences.models import Observation, Person
from preferences.people.directory import Ambiguous, People
from preferences.people.names import SELF
from preferences.words import digest
from stores.passwords import refuse_passwords

MAX_SIGNALS = 10_000  # In one call, each counted once for every person in its event.


@dataclass
class Draft:
    """An event with the slow work done, ready to be stored."""

    event: Event
    references: Sequence[str]
    persons: list[Person] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.analysed = indexing.analyse(self.event)
        self.signals = signals(self.event.payload) if self.event.infer else []

    def texts(self) -> list[object]:
        """All that the caller wrote."""
        names = ("external_id", "kind", "domain", "text", "payload")
        return [*self.references, *(getattr(self.event, name) for name in names)]


def prepare_events(events: Sequence[dict[str, Any]], zone: ZoneInfo | None) -> list[Draft]:
    """Drafts of what `EventRequest` validated. Call it before taking the write lock."""
    now = clock.now()
    drafts = [Draft(build(given, zone, now), given.get("persons") or [SELF]) for given in events]
    if sum(len(draft.signals) * len(draft.references) for draft in drafts) > MAX_SIGNALS:
        raise Invalid(
            f"Their payloads hold more than {MAX_SIGNALS:,} signals. Send fewer at a time.",
            field="events",
        )
    return drafts


def build(given: dict[str, Any], zone: ZoneInfo | None, now: datetime) -> Event:
    moment = given.get("occurred_at", now)
    local = clock.start_of(moment, zone)
    # A date has no hour, and the server's clock says nothing of the user's.
    hour_is_known = isinstance(moment, datetime) and (zone or "occurred_at" in given)
    return Event(
        external_id=given.get("id"),
        kind=given["kind"],
        domain=given["domain"],
        text=given.get("text", ""),
        payload=given.get("payload", {}),
        infer=given.get("infer", shows_a_liking(given["kind"])),
        occurred_at=local.astimezone(UTC),
        time_of_day=contexts.time_of_day(local) if hour_is_known else "",
    )


def save_events(
    *, actor: Actor, owner_name: str, events: Sequence[dict[str, Any]], zone: ZoneInfo | None
) -> list[dict[str, Any]]:
    """Log what `EventRequest` validated, in a transaction of its own."""
    drafts = prepare_events(events, zone)
    with writing(owner_lock_key(actor.tenant_id, owner_name)):
        owner = ensure_owner(actor=actor, name=owner_name)
        return log_events(actor=actor, owner=owner, drafts=drafts)


def log_events(*, actor: Actor, owner: Owner, drafts: list[Draft]) -> list[dict[str, Any]]:
    """Store those that are new, and infer from them. Call inside the owner's write."""
    if not drafts:
        return []
    texts = (draft.texts() for draft in drafts)
    refuse_passwords(actor.tenant_id, texts, what="event", field="events")
    known, people = logged_before(owner, drafts), People(owner)
    new, results = [], []
    for position, draft in enumerate(drafts):
        result = {"id": known.get(draft.event.external_id), "action": "unchanged"}
        if not result["id"]:
            result = {"id": draft.event.public_id, "action": "created", **resolve(draft, people)}
            new.append(draft)
            if draft.event.external_id:
                known[draft.event.external_id] = draft.event.public_id
        results.append({"index": position, **result})
    store(owner, new)
    return results


def logged_before(owner: Owner, drafts: list[Draft]) -> dict[str | None, str]:
    """The public id of each stored event that has one of these drafts' external ids."""
    ids = [draft.event.external_id for draft in drafts if draft.event.external_id]
    return dict(owner.events.filter(external_id__in=ids).values_list("external_id", "public_id"))


def resolve(draft: Draft, people: People) -> dict[str, Any]:
    """Fill in the draft's persons. An ambiguous one is reported, and doesn't cost the event."""
    unresolved = []
    for reference in draft.references:
        try:
            draft.persons.append(people.ensure(reference))
        except Ambiguous as error:
            unresolved += error.extra["unresolved"]
    return {"unresolved": unresolved} if unresolved else {}


def store(owner: Owner, drafts: list[Draft]) -> None:
    if not drafts:
        return
    for draft in drafts:
        draft.event.owner, draft.persons = owner, list(dict.fromkeys(draft.persons))
    Event.objects.bulk_create(draft.event for draft in drafts)
    Part.objects.bulk_create(
        Part(event=draft.event, person=person) for draft in drafts for person in draft.persons
    )
    items = [indexing.as_item(draft.event, draft.analysed) for draft in drafts]
    index.add(indexing.ensure_scope_id(owner), items)
    revisions.renew(owner.pk)
    habits.observe([seen for draft in drafts for seen in observations(draft)])


def observations(draft: Draft) -> Iterator[Observation]:
    event = draft.event
    for person in draft.persons:
        for key, value in draft.signals:
            yield Observation(
                person=person,
                source=event.pk,
                pattern=digest(event.domain, key, value),
                domain=event.domain,
                key=key,
                value=value,
                occurred_at=event.occurred_at,
                time_of_day=event.time_of_day,
            )


def delete_event(*, actor: Actor, event: Event) -> None:
    """Delete an event, and take back what it supported."""
    with writing(owner_lock_key(actor.tenant_id, event.owner.name)):
        deleted, _ = Event.objects.filter(pk=event.pk, owner__tenant=actor.tenant_id).delete()
        if not deleted:
            raise NotFound("No such event.")
        index.remove(indexing.ensure_scope_id(event.owner), [event.pk])
        habits.withdraw([event.pk])
        revisions.renew(event.owner_id)
        report_erased(actor.tenant_id, [event.public_id], owner_name=event.owner.name)
        request_scrub()
