import json

import pytest

from longmemory.core.errors import Invalid
from longmemory.tenants.actors import operator
from longmemory.tenants.models import Owner
from preferences import portability
from preferences.events import portability as event_portability
from tests.preferences.conftest import User

MODULES = portability, event_portability


def owner_of(user):
    return Owner.objects.get_or_create(tenant=user.api.tenant, name=user.name)[0]


def export(user):
    return [json.loads(json.dumps(list(part.export_records(owner_of(user))))) for part in MODULES]


def restore(user, exported):
    actor, owner = operator(user.api.tenant.pk), owner_of(user)
    return sum(
        part.import_records(actor=actor, owner=owner, records=iter(records))
        for part, records in zip(MODULES, exported, strict=True)
    )


@pytest.fixture
def exported(ann, time):
    ann.meet("Priya", "wife", ["Pri"])
    ann.say("vegetarian", "rule", person="wife", context={"day": "weekday"})
    ann.say("Porto", "fact")
    time.advance(days=1)
    ann.say("Ghent", "fact", valid_until="2026-12-01")
    ann.retract(assertion_id=ann.say("olives")["assertion_id"])
    ann.log(
        *(
            {"id": day, "text": "Ordered tea", "payload": {"item": "tea"}, "occurred_at": day}
            for day in ("2024-01-01", "2025-01-01", "2026-06-01", "2026-06-02", "2026-06-03")
        )
    )
    return export(ann)


@pytest.mark.parametrize("tenant", ["api", "outsider"])
def test_a_copy_is_the_same_and_importing_twice_adds_nothing(
    ann, exported, tenant, request, monkeypatch
):
    monkeypatch.setattr(event_portability, "EVENTS_A_WRITE", 1)
    copy = User(request.getfixturevalue(tenant), "copy")
    assert (restore(copy, exported), restore(copy, exported)) == (12, 0)
    assert export(copy) == export(ann) == exported
    original, copied = (u.api.search("tea", u.name) | {"timings_ms": 0} for u in (ann, copy))
    assert original == copied
    copy.retract(assertion_id=exported[0][2]["id"])
    assert export(ann) == exported


def test_an_import_joins_what_the_owner_already_has(api, exported, time):
    time.advance(days=1)
    other = User(api, "other")
    other.say("Oslo", "fact")
    other.meet("Priya", "wife")
    restore(other, exported)
    assert restore(other, exported) == 0
    assert len(other.listed("people")) == 2
    assert other.values(persons=["*"]) == ["Oslo", "tea", "vegetarian"]


def test_a_damaged_record_is_refused(api, exported):
    exported[0][-1]["polarity"] = "adore"
    with pytest.raises(Invalid, match="polarity"):
        restore(User(api, "copy"), exported)
