import pytest

from longmemory.index.models import Entry, Scope
from memories.models import Note, Version
from tests.stores.helpers import Shelf, new_task, refusal


def row_counts():
    return [model.objects.count() for model in (Note, Version, Scope, Entry)]


@pytest.mark.parametrize("archived", [False, True])
def test_a_store_goes_with_its_notes_versions_and_index(api, store, archived):
    store.write("/a.md")
    before = row_counts()
    doomed = Shelf.new(api)
    doomed.write("/a.md")
    if archived:
        doomed.archive()
    assert api.delete(doomed.url).ok() == {"type": "memory_store_deleted", "id": doomed.id}
    assert api.get(doomed.url).status == api.delete(doomed.url).status == 404
    assert row_counts() == before


def test_a_deleted_store_leaves_every_task_and_attachment(api, store):
    kept = Shelf.new(api, "Kept")
    api.put("/v1/users/ann/stores", {"resources": [store.resource(), kept.resource()]}).ok()
    task = new_task(api)
    api.delete(store.url).ok()
    for url in f"/v1/tasks/{task['id']}", "/v1/users/ann/stores":
        assert [r["memory_store_id"] for r in api.get(url).ok()["resources"]] == [kept.id]
    assert "Customer" not in api.get(f"/v1/tasks/{task['id']}").ok()["instructions"]


def test_an_own_store_cannot_be_deleted(api, own):
    answer = api.delete(own.url)
    assert refusal(answer)[:2] == (409, "conflict_error")
    assert answer.error(409) == "A worker's own memory goes when the worker does."
