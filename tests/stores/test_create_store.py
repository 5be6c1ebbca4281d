import re

import pytest

from longmemory.index.models import Scope
from stores.models import Store
from tests.stores.helpers import STORES, Shelf, at, invalid, refusal


def test_a_store_has_these_fields_and_starts_empty(api):
    given = {"name": " Customer notes ", "description": "Orders.", "metadata": {"team": "sales"}}
    with at("2026-10-20T09:14:02.331Z"):
        store = api.post(STORES, given).ok()
    assert re.fullmatch("memstore_[0-9a-f]{32}", store["id"])
    times = dict.fromkeys(["created_at", "updated_at"], "2026-10-20T09:14:02.331Z")
    assert store == {"type": "memory_store", "id": store["id"], "archived_at": None} | given | times
    assert api.get(f"{STORES}/{store['id']}").ok() == store
    assert Shelf(api, store["id"]).paths() == []


def test_only_the_name_is_needed_and_a_retry_makes_a_second_store(api):
    headers = {"Idempotency-Key": "same"}
    one, two = (api.request("POST", STORES, {"name": "a"}, headers=headers).ok() for _ in "12")
    assert (one["description"], one["metadata"]) == ("", {})
    assert one["id"] != two["id"]


def test_the_limits_count_characters(api):
    labels = {f"{n:é>64}": "é" * 512 for n in range(16)}
    given = {"name": "é" * 255, "description": "é" * 1024, "metadata": labels}
    assert given.items() <= api.post(STORES, given).ok().items()


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("name", ["", "a" * 256, "a\nb", "a\tb", "a\x00", "a\x85", 7, None]),
        ("description", ["a" * 1025, 7]),
        ("metadata", [{"": "v"}, {"k" * 65: "v"}, {"k": "v" * 513}, {"k": 1}, {"k": None}, []]),
        ("metadata", [{str(n): "v" for n in range(17)}]),
    ],
)
def test_a_bad_field_is_named(api, field, values):
    for value in values:
        assert invalid(api.post(STORES, {"name": "a", field: value})).startswith(field)
    assert api.every(STORES) == []


def test_the_name_is_required(api):
    assert invalid(api.post(STORES, {})).startswith("name")


def test_a_tenant_keeps_1000_live_shared_stores(api, outsider, own):
    scopes = Scope.objects.bulk_create(Scope(tenant=api.tenant) for _ in range(999))
    Store.objects.bulk_create(Store(tenant=api.tenant, scope=s, name="a") for s in scopes)
    last = Shelf.new(api)
    answer = api.post(STORES, {"name": "One more"})
    assert refusal(answer)[:2] == (400, "invalid_request_error")
    assert "1,000 live shared" in answer.error(400)
    assert Shelf.new(outsider).id
    assert api.save("An own store takes no place", user_id="bob")
    last.archive()
    api.delete(Shelf.new(api).url).ok()
    assert Shelf.new(api).id
    assert api.post(STORES, {"name": "One more"}).status == 400
