"""An owner's events as records. Import them after the owner's preferences."""

from collections.abc import Iterable, Iterator

from longmemory.core.db import sql
from longmemory.core.db.transactions import writing
from longmemory.core.exports.records import Instant, Record, RecordTypes, oldest_first
from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Owner
from longmemory.tenants.owners import ensure_owner, owner_lock_key
from preferences.assertions.contexts import TIMES_OF_DAY
from preferences.events.models import EVENT_ID, Event
from preferences.events.serializers import LONGEST_TEXT, MAX_PERSONS
from preferences.events.services import Draft, logged_before, store
from preferences.fields import LONGEST_VALUE, Domain, Label
from preferences.models import Person
from preferences.people.directory import People
from preferences.portability import PersonMention, check_each

EVENTS_A_WRITE = 200


class EventRecord(Strict):
    id = fields.Id(EVENT_ID, source="public_id")
    external_id = Label(255, allow_null=True)
    kind = Label()
    domain = Domain(LONGEST_VALUE)  # Folding may have lengthened it.
    persons = fields.Many(child=PersonMention(), max_length=MAX_PERSONS)
    text = fields.Text(max_length=LONGEST_TEXT, allow_blank=True)
    payload = fields.JsonObject()
    infer = fields.Flag()
    occurred_at = Instant()
    time_of_day = fields.Choice(["", *TIMES_OF_DAY])
    created_at = Instant()


TYPES = RecordTypes(event=EventRecord)


def export_records(owner: Owner) -> Iterator[Record]:
    for events in oldest_first(owner.events.all()):
        yield from (TYPES.write("event", each) for each in events.prefetch_related("parts__person"))


def check_records(*, actor: Actor, owner_name: str, records: Iterable[Record]) -> None:
    check_each(actor, TYPES, records, what="event")


def import_records(*, actor: Actor, owner: Owner, records: Iterable[Record]) -> int:
    """Add the events that the owner doesn't have, and count them."""
    added = 0
    for some in sql.chunks(records, EVENTS_A_WRITE):
        given = [event for _, event in map(TYPES.read, some)]
        mentions = {event["public_id"]: event.pop("persons") for event in given}
        drafts = [Draft(Event(**event), references=()) for event in given]
        with writing(owner_lock_key(actor.tenant_id, owner.name)):
            people = People(ensure_owner(actor=actor, name=owner.name))
            new = list(unseen(people.owner, drafts))
            for draft in new:
                named = mentions[draft.event.public_id]
                draft.persons = [people.ensure_imported(Person(**person))[0] for person in named]
            store(people.owner, new)
        added += len(new)
    return added


def unseen(owner: Owner, drafts: list[Draft]) -> Iterator[Draft]:
    stored = owner.events.filter(public_id__in=[draft.event.public_id for draft in drafts])
    public_ids = set(stored.values_list("public_id", flat=True))
    external_ids = set(logged_before(owner, drafts))
    for draft in drafts:
        event = draft.event
        if event.public_id not in public_ids and event.external_id not in external_ids:
            public_ids.add(event.public_id)
            external_ids |= {event.external_id} - {None}
            yield draft
