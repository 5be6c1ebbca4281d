"""Listing and reading versions."""

import re

import pytest

from longmemory.tenants.actors import OPERATOR_ID, Actor, operator
from longmemory.tenants.keys import create_key
from memories.models import Note
from memories.notes.services import change_note
from tests.clients import Api
from tests.stores.helpers import ANTHROPIC, Shelf, Tool, at, invalid, new_task, sha256, unknown

NOW = "2026-10-20T09:20:41.007Z"


def texts(store, **query):
    return [version["content"] for version in store.versions(view="full", **query)]


def test_a_version_has_these_fields(api, store):
    with at(NOW):
        note = store.write("/a.md", "tea")
    version = api.get(store.version_url(note)).ok()
    assert re.fullmatch("memver_[0-9a-f]{32}", version["id"])
    assert version == {
        "type": "memory_version",
        "id": note["memory_version_id"],
        "memory_id": note["id"],
        "memory_store_id": store.id,
        "operation": "created",
        "path": "/a.md",
        "content": "tea",
        "content_sha256": sha256("tea"),
        "content_size_bytes": 3,
        "created_by": {"type": "api_actor", "api_key_id": api.tenant.keys.get().public_id},
        "created_at": NOW,
        "redacted_at": None,
        "redacted_by": None,
    }
    basic = version | {"content": None}
    assert store.versions() == [api.get(store.version_url(note), view="basic").ok()] == [basic]


@pytest.mark.parametrize("limit", [1, 2, 20])
def test_versions_of_all_notes_come_newest_first(store, limit):
    with at(NOW):
        note = store.write("/a", "1")
        store.write("/b", "2")
        store.change(note, content="3").ok()
    assert texts(store, limit=limit) == ["3", "2", "1"]
    assert texts(store, limit=limit, order="asc") == ["1", "2", "3"]


def test_filters_combine(api, store):
    key, secret = create_key(tenant=api.tenant)
    with at(NOW):
        note = store.write("/a", "1")
    Shelf(Api(secret), store.id).write("/b", "2")
    store.change(note, content="3").ok()
    store.delete(note).ok()
    assert texts(store, memory_id=note["id"]) == [None, "3", "1"]
    assert texts(store, memory_id=note["id"], operation="created") == ["1"]
    assert texts(store, operation="modified") == ["3"]
    assert texts(store, operation="deleted") == [None]
    assert texts(store, api_key_id=key.public_id) == ["2"]
    assert texts(store, **{"created_at[gte]": NOW, "created_at[lte]": NOW}) == ["1"]
    assert texts(store, memory_id=unknown("mem")) == texts(store, service_account_id="svac_1") == []


def test_a_task_a_person_and_the_service_are_authors_too(api, store):
    task = new_task(api, store.resource())
    Tool(api, task_id=task["id"]).write(task["resources"][0]["mount_path"] + "/a", "1")
    note = Note.objects.get(store__public_id=store.id)
    change_note(actor=operator(api.tenant.pk), note=note, content="2")
    change_note(actor=Actor(api.tenant.pk, ""), note=note, content="3")
    assert [version["created_by"] for version in store.versions(order="asc")] == [
        {"type": "task_actor", "task_id": task["id"]},
        {"type": "user_actor", "user_id": OPERATOR_ID},
        None,
    ]
    assert texts(store, task_id=task["id"]) == ["1"]
    (seen,) = store.versions(session_id=task["id"], headers=ANTHROPIC)
    assert seen["created_by"] == {"type": "session_actor", "session_id": task["id"]}


def test_a_page_holds_20_and_with_texts_no_more(api, own):
    api.save(*map(str, range(25)))
    assert len(api.get(own.versions_url).ok()["data"]) == 20
    assert len(api.get(own.versions_url, limit=100).ok()["data"]) == 26
    assert "20" in invalid(api.get(own.versions_url, view="full", limit=21))
    assert (
        len(api.get(own.versions_url, view="full", limit=21, headers=ANTHROPIC).ok()["data"]) == 20
    )
    page = api.get(own.versions_url).ok()["next_page"]
    assert "another order" in invalid(api.get(own.versions_url, page=page, order="asc"))


def test_a_bad_filter_is_named(api, store):
    for name, value in {
        "memory_id": unknown("memver"),
        "task_id": unknown("apikey"),
        "api_key_id": unknown("task"),
        "operation": "moved",
        "limit": "101",
        "order": "up",
        "created_at[lt]": "today",
        "created_at[gte]": "2026-01-01T00:00:00+02:00",
    }.items():
        assert invalid(api.get(store.versions_url, **{name: value})).startswith(name)
