"""Every change to an owner's people and preferences."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from rest_framework.exceptions import ValidationError

from longmemory.core import clock
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Invalid
from longmemory.core.http.responses import describe
from longmemory.core.http.serializers import is_malformed, shared
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Owner
from longmemory.tenants.owners import ensure_owner, owner_lock_key
from preferences.assertions import services as assertions
from preferences.assertions.contexts import slot_of
from preferences.assertions.services import Result
from preferences.models import Assertion, AssertionQuerySet
from preferences.people.directory import People
from preferences.recall.ranking import DEFAULT_CONFIDENCE
from preferences.serializers import Op, ShortPreference
from preferences.terms import GENERAL
from preferences.words import digest

Fields = dict[str, Any]


def apply_ops(
    *, actor: Actor, owner_name: str, ops: list[Fields], zone: ZoneInfo | None = None
) -> list[Result]:
    """Apply operations validated by `Op`: all of them, or none."""
    with writing(owner_lock_key(actor.tenant_id, owner_name)):
        batch = Batch(ensure_owner(actor=actor, name=owner_name), zone)
        results = []
        for index, op in enumerate(ops):
            try:
                results.append({"index": index, **batch.apply(op)})
            except Invalid as error:
                raise Invalid(f"ops[{index}]: {error.message}", **error.extra) from None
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
    batch = Batch(owner, zone)
    return [{"index": index, **attempt(batch, op)} for index, op in enumerate(ops)]


def attempt(batch: "Batch", op: Fields | Invalid) -> Result:
    try:
        return skipped(op) if isinstance(op, Invalid) else batch.apply(op)
    except Invalid as error:
        return skipped(error)


def skipped(error: Invalid) -> Result:
    return {"action": "skipped", "reason": error.message, **error.extra}


class Batch:
    """Operations that happen at one instant. Each refuses, if it must, before it writes."""

    def __init__(self, owner: Owner, zone: ZoneInfo | None) -> None:
        self.owner, self.zone = owner, zone
        self.people = People(owner)
        self.now = clock.now()

    def apply(self, op: Fields) -> Result:
        handlers = {
            "person_upsert": self.upsert_person,
            "person_merge": self.merge_people,
            "person_forget": self.forget_person,
            "assert": self.record,
            "retract": self.retract,
        }
        return handlers[op["op"]](op) or {"action": "not_found"}

    def upsert_person(self, op: Fields) -> Result:
        relation = op.get("relation", "")
        person, is_new = self.people.upsert(op["name"], relation, op.get("aliases", []))
        action = "person_created" if is_new else "person_updated"
        return {"action": action, "person_id": person.public_id}

    def merge_people(self, op: Fields) -> Result | None:
        person, into = self.people.find(op["person"]), self.people.find(op["into"])
        if not (person and into):
            return None
        return {"action": "merged", "person_id": self.people.merge(person, into).public_id}

    def forget_person(self, op: Fields) -> Result | None:
        if not (person := self.people.find(op["person"])):
            return None
        self.people.forget(person)
        return {"action": "forgotten", "person_id": person.public_id}

    def record(self, op: Fields) -> Result:
        start, end = self.validity(op)
        given = ("key", "value", "polarity", "provenance", "context", "replace")
        new = Assertion(
            person=self.people.ensure(op["person"]),
            domain=op.get("domain", GENERAL),
            confidence=op.get("confidence", DEFAULT_CONFIDENCE[op["provenance"]]),
            valid_from=start,
            valid_until=end,
            last_seen=start,
            **{field: op[field] for field in given if field in op},
        )
        result = assertions.record(new.digested()) | {"person_id": new.person.public_id}
        if end and end < start:
            result["warning"] = "Its end has already passed, so it is not in force."
        return result

    def validity(self, op: Fields) -> tuple[datetime, datetime | None]:
        start = clock.start_of(op.get("valid_from", self.now), self.zone)
        end = clock.end_of(op["valid_until"], self.zone) if "valid_until" in op else None
        if end and end < start and "valid_from" in op:
            raise Invalid("valid_until: Must not be before valid_from.")
        return start.astimezone(UTC), end.astimezone(UTC) if end else None

    def retract(self, op: Fields) -> Result | None:
        selected = self.by_id(op["assertion_id"]) if "assertion_id" in op else self.by_key(op)
        return None if selected is None else assertions.retract(selected, self.now)

    def by_id(self, public_id: str) -> AssertionQuerySet | None:
        found = Assertion.objects.filter(person__owner=self.owner, public_id=public_id)
        claim = found.live(self.now).first()
        return assertions.with_duplicates(claim) if claim else None

    def by_key(self, op: Fields) -> AssertionQuerySet | None:
        if not (person := self.people.find(op["person"])):
            return None
        selected = Assertion.objects.filter(person=person, key_digest=digest(op["key"]))
        if "domain" in op:
            selected = selected.filter(domain=op["domain"])
        if "value" in op:
            selected = selected.filter(value_digest=digest(op["value"]))
        if context := op.get("context"):
            domains = set(selected.values_list("domain", flat=True))
            selected = selected.filter(slot__in=[slot_of(d, op["key"], context) for d in domains])
        return selected
