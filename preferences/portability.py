"""An owner's people and preferences as records, with their ids and history."""

from collections.abc import Iterable, Iterator

from django.db.models import Max

from longmemory.core.db import sql
from longmemory.core.db.transactions import writing
from longmemory.core.exports.records import Instant, Record, RecordTypes
from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Owner
from longmemory.tenants.owners import ensure_owner, owner_lock_key
from preferences import revisions, terms
from preferences.assertions import habits
from preferences.assertions import services as assertions
from preferences.fields import LONGEST_VALUE, Domain, Label
from preferences.models import ASSERTION_ID, PERSON_ID, Assertion, Person
from preferences.people.directory import People
from preferences.serializers import PreferenceContext
from stores.passwords import saved_passwords


class PersonMention(Strict):
    """Enough to find the person in an owner who knows them by another id."""

    id = fields.Id(PERSON_ID, source="public_id")
    name = Label()
    relation = Label(allow_blank=True)


class PersonRecord(PersonMention):
    aliases = fields.Many(child=Label())
    created_at = Instant()


class PreferenceRecord(Strict):
    id = fields.Id(ASSERTION_ID, source="public_id")
    person = PersonMention()
    domain = Domain(LONGEST_VALUE)  # Folding may have lengthened it.
    key = Label()
    value = Label(LONGEST_VALUE)
    polarity = fields.Choice(terms.POLARITIES)
    provenance = fields.Choice(terms.PROVENANCES)
    confidence = fields.Number(min_value=0, max_value=1)
    context = PreferenceContext()  # type: ignore[assignment]
    replace = fields.Flag()
    is_habit = fields.Flag()
    valid_from = Instant()
    valid_until = Instant(allow_null=True)
    last_seen = Instant()
    ended_at = Instant(allow_null=True)
    ending = fields.Choice(["", *terms.ENDINGS])
    created_at = Instant()
    created_by = Label(required=False, allow_blank=True)
    repeated_by = Label(required=False, allow_blank=True)
    ended_by = Label(required=False, allow_blank=True)


TYPES = RecordTypes(person=PersonRecord, preference=PreferenceRecord)


def export_records(owner: Owner) -> Iterator[Record]:
    for person in owner.people.order_by("id"):
        yield TYPES.write("person", person)
    claims = Assertion.objects.filter(person__owner=owner).select_related("person")
    for claim in claims.order_by("id").iterator():
        yield TYPES.write("preference", claim)


def check_records(*, actor: Actor, owner_name: str, records: Iterable[Record]) -> None:
    check_each(actor, TYPES, records, what="preference")


def check_each(actor: Actor, types: RecordTypes, records: Iterable[Record], what: str) -> None:
    """One at a time, since the caller reports an error at the position last read."""
    passwords = saved_passwords(actor.tenant_id)
    for record in records:
        types.read(record)
        passwords.refuse(record, what=what)


def import_records(*, actor: Actor, owner: Owner, records: Iterable[Record]) -> int:
    """Add the people and preferences that the owner doesn't have, and count them."""
    last_own = Assertion.objects.filter(person__owner=owner).aggregate(last=Max("id"))["last"]
    added = 0
    for some in sql.chunks(map(TYPES.read, records)):
        persons = [given for kind, given in some if kind == "person"]
        claims = [given for kind, given in some if kind == "preference"]
        with writing(owner_lock_key(actor.tenant_id, owner.name)):
            people = People(ensure_owner(actor=actor, name=owner.name))
            count = sum(people.ensure_imported(Person(**person))[1] for person in persons)
            new = add_claims(people, claims)
            if last_own:
                reconcile(new, last_own)
            if count := count + len(new):
                revisions.renew(people.owner.pk)
        added += count
    return added


def add_claims(people: People, records: list[Record]) -> list[Assertion]:
    unseen = {record["public_id"]: record for record in records}
    stored = Assertion.objects.filter(person__owner=people.owner, public_id__in=unseen)
    for public_id in stored.values_list("public_id", flat=True):
        del unseen[public_id]
    claims = [
        Assertion(
            **record | {"person": people.ensure_imported(Person(**record["person"]))[0]}
        ).digested()
        for record in unseen.values()
    ]
    return Assertion.objects.bulk_create(claim for claim in claims if not is_known_habit(claim))


def is_known_habit(claim: Assertion) -> bool:
    is_open = claim.is_habit and not claim.ended_at
    return is_open and habits.habits_of(claim).filter(ended_at=None).exists()


def reconcile(new: list[Assertion], last_own: int) -> None:
    """Order imported assertions among those that the owner already had."""
    own = Assertion.objects.filter(person__in={claim.person_id for claim in new}, pk__lte=last_own)
    contested = set(
        own.filter(slot__in={claim.slot for claim in new}).values_list("person", "slot")
    )
    assertions.resettle(claim.pk for claim in new if (claim.person_id, claim.slot) in contested)
