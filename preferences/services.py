"""Every change to an owner's people and preferences."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from rest_framework.exceptions import ValidationError

from longmemory.core import clock
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Conflict, DomainError, Invalid, Refused
from longmemory.core.http.responses import describe
from longmemory.core.http.serializers import is_malformed, shared
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Owner
from longmemory.tenants.owners import ensure_owner, owner_lock_key
from preferences import revisions
from preferences.assertions import services as assertions
from preferences.assertions.contexts import slot_of
from preferences.assertions.polarity import default_polarity
from preferences.assertions.precedence import in_force
from preferences.assertions.services import Result
from preferences.models import Assertion, AssertionQuerySet
from preferences.people.directory import People
from preferences.recall.ranking import DEFAULT_CONFIDENCE
from preferences.serializers import Op, ShortPreference
from preferences.terms import GENERAL, RULE
from preferences.words import digest
from stores.passwords import saved_passwords

Fields = dict[str, Any]
NOT_FOUND = "not_found"
MAX_CANDIDATES = 100


class OpFailed(Invalid):
    """The API shows it with the operation's index, and a form shows its message by its field."""

    def __init__(self, index: int, cause: DomainError) -> None:
        super().__init__(cause.message, field=cause.field, **cause.extra)
        self.code, self.described = cause.code, f"ops[{index}]: {cause}"

    def __str__(self) -> str:
        return self.described


def apply_ops(
    *,
    actor: Actor,
    owner_name: str,
    ops: list[Fields],
    zone: ZoneInfo | None = None,
    must_exist: bool = False,
) -> list[Result]:
    """Apply operations validated by `Op`: all of them, or none.

    With `must_exist`, one that finds no such person or preference is a conflict.
    """
    with writing(owner_lock_key(actor.tenant_id, owner_name)):
        batch = Batch(actor, ensure_owner(actor=actor, name=owner_name), zone)
        results = []
        for index, op in enumerate(ops):
            try:
                results.append({"index": index, **batch.apply(op)})
            except (Invalid, Refused) as error:
                raise OpFailed(index, error) from None
        if must_exist and any(result["action"] == NOT_FOUND for result in results):
            raise Conflict("It has ended or been removed in the meantime.")
        return results


def prepare_preferences(items: Sequence[Any]) -> list[Fields | Invalid]:
    """Raw short forms and operations, each as an operation or as the reason to skip it."""
    return [prepare(index, item) for index, item in enumerate(items)]


def prepare(index: int, item: Any) -> Fields | Invalid:
    kind = Op if isinstance(item, dict) and "op" in item else ShortPreference
    try:
        return dict(shared(kind).run_validation(item))
    except ValidationError as error:
        if is_malformed(error.detail):
            raise Invalid(describe({"preferences": {index: error.detail}})) from None
        return Invalid(describe(error.detail))


def save_preferences(
    *, actor: Actor, owner: Owner, ops: list[Fields | Invalid], zone: ZoneInfo | None
) -> list[Result]:
    """Apply what was prepared, skipping what can't be. Call inside the owner's write."""
    if not ops:
        return []
    batch = Batch(actor, owner, zone)
    return [{"index": index, **attempt(batch, op)} for index, op in enumerate(ops)]


def attempt(batch: "Batch", op: Fields | Invalid) -> Result:
    try:
        return skipped(op) if isinstance(op, Invalid) else batch.apply(op)
    except Invalid as error:
        return skipped(error)


def skipped(error: Invalid) -> Result:
    return {"action": "skipped", "reason": str(error), **error.extra}


class Batch:
    """Operations that happen at one instant. Each refuses, if it must, before it writes."""

    def __init__(self, actor: Actor, owner: Owner, zone: ZoneInfo | None) -> None:
        self.actor, self.owner, self.zone = actor, owner, zone
        self.people = People(owner)
        self.passwords = saved_passwords(actor.tenant_id)
        self.now = clock.now()
        revisions.renew(owner.pk)

    def apply(self, op: Fields) -> Result:
        handlers = {
            "person_upsert": self.upsert_person,
            "person_merge": self.merge_people,
            "person_forget": self.forget_person,
            "assert": self.record,
            "retract": self.retract,
        }
        return handlers[op["op"]](op) or {"action": NOT_FOUND}

    def refuse_passwords(self, op: Fields, *names: str) -> None:
        for name in names:
            self.passwords.refuse(op.get(name, ""), what="preference", field=name)

    def upsert_person(self, op: Fields) -> Result:
        self.refuse_passwords(op, "name", "relation", "aliases")
        relation = op.get("relation", "")
        person, is_new = self.people.upsert(op["name"], relation, op.get("aliases", []))
        action = "person_created" if is_new else "person_updated"
        return {"action": action, "person_id": person.public_id}

    def merge_people(self, op: Fields) -> Result | None:
        person, into = self.people.find(op["person"]), self.people.find(op["into"], "into")
        if not (person and into):
            return None
        return {"action": "merged", "person_id": self.people.merge(person, into).public_id}

    def forget_person(self, op: Fields) -> Result | None:
        if not (person := self.people.find(op["person"])):
            return None
        self.people.forget(person)
        return {"action": "forgotten", "person_id": person.public_id}

    def record(self, op: Fields) -> Result:
        self.refuse_passwords(op, "person", "domain", "key", "value", "context")
        start, end = self.validity(op)
        given = ("key", "value", "provenance", "context", "replace")
        new = Assertion(
            person=self.people.ensure(op["person"]),
            domain=op.get("domain", GENERAL),
            polarity=op.get("polarity") or default_polarity(op["key"]),
            confidence=op.get("confidence", DEFAULT_CONFIDENCE[op["provenance"]]),
            valid_from=start,
            valid_until=end,
            last_seen=start,
            created_by=self.actor.id,
            **{field: op[field] for field in given if field in op},
        ).digested()
        if new.polarity == RULE and not op.get("polarity"):
            assertions.promote_older_facts(new)
        result = assertions.record(new) | {"person_id": new.person.public_id}
        if end and end < self.now:
            result["warning"] = "Its end has already passed, so it is not in force."
        return result

    def validity(self, op: Fields) -> tuple[datetime, datetime | None]:
        start = clock.start_of(op.get("valid_from", self.now), self.zone)
        end = clock.end_of(op["valid_until"], self.zone) if "valid_until" in op else None
        if end and end < start and "valid_from" in op:
            raise Invalid("Must not be before valid_from.", field="valid_until")
        return start.astimezone(UTC), end.astimezone(UTC) if end else None

    def retract(self, op: Fields) -> Result:
        if "assertion_id" in op:
            return self.end(self.by_id(op["assertion_id"])) or {"action": NOT_FOUND}
        person = self.people.find(op["person"])
        topic = Assertion.objects.filter(person__in=[person], key_digest=digest(op["key"]))
        if result := self.end(narrowed(topic, op)):
            return result
        begun = topic.live(self.now).filter(valid_from__lte=self.now).newest_first()
        values = dict.fromkeys(claim.value for claim in in_force(list(begun), self.now))
        shown = (value for value in values if not self.passwords.found_in(value))
        return {"action": NOT_FOUND, "candidates": list(islice(shown, MAX_CANDIDATES))}

    def end(self, selected: AssertionQuerySet) -> Result | None:
        ids = assertions.retract(selected, self.now, self.actor.id)
        return {"action": "retracted", "retracted": ids} if ids else None

    def by_id(self, public_id: str) -> AssertionQuerySet:
        found = Assertion.objects.filter(person__owner=self.owner, public_id=public_id)
        claim = found.live(self.now).first()
        return assertions.with_duplicates(claim) if claim else found.none()


def narrowed(selected: AssertionQuerySet, op: Fields) -> AssertionQuerySet:
    """Those with the domain, value and context that a retract gives."""
    if "domain" in op:
        selected = selected.filter(domain=op["domain"])
    if "value" in op:
        selected = selected.filter(value_digest=digest(op["value"]))
    if context := op.get("context"):
        domains = set(selected.values_list("domain", flat=True))
        selected = selected.filter(slot__in=[slot_of(d, op["key"], context) for d in domains])
    return selected
