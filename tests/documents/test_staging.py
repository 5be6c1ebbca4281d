"""Uploads that take many transactions, and what happens between them."""

import pytest
from django.db.models import F

from documents import analysing, removal, staging
from documents.models import Document, Passage, State
from longmemory.core.errors import Unavailable
from longmemory.index.models import Entry
from longmemory.maintenance import deletion, registry
from longmemory.tenants.actors import operator
from memories.api.erase import erase_owner
from tests.documents.calls import chapters, found, upload
from tests.documents.tables import nothing_is_stored

LARGE = {"name": "a.md", "text": chapters("Otter", 60), "user_id": "ann"}


@pytest.fixture
def before_publishing(monkeypatch):
    monkeypatch.setattr(staging, "BATCH", 25)
    publish = staging._publish

    def arrange(step):
        monkeypatch.setattr(staging, "_publish", lambda staged: (step(), publish(staged))[1])

    return arrange


def fail():
    raise Unavailable("The disk is full.")


def test_the_old_copy_answers_until_the_new_one_is_whole(api, before_publishing):
    old = upload(api, "a.md", "Otter and walrus, in the old and much longer words", user_id="ann")
    seen = []
    before_publishing(lambda: seen.extend([found(api, "otter"), api.every("/v1/documents")]))
    api.post("/v1/documents", LARGE).ok()
    assert seen[0] == ["Otter and walrus, in the old and much longer words"]
    assert [document["id"] for document in seen[1]] == [old["id"]]
    assert (found(api, "walrus"), len(found(api, "otter", documents=100))) == ([], 60)


def test_a_failure_keeps_the_old_copy_and_nothing_else(api, before_publishing):
    upload(api, "a.md", "Walrus", user_id="ann")
    before_publishing(fail)
    assert api.post("/v1/documents", LARGE).status == 503
    assert found(api, "walrus otter") == ["Walrus"]
    assert Passage.objects.count() == Document.with_hidden.count() == 1


def test_an_erasure_ends_an_upload_under_way(api, before_publishing):
    actor = operator(api.tenant.id)
    before_publishing(lambda: erase_owner(actor=actor, name="ann"))
    assert api.post("/v1/documents", LARGE).status == 409
    assert nothing_is_stored()


def test_housekeeping_removes_an_upload_that_died_but_not_a_slow_one(
    api, before_publishing, monkeypatch
):
    before_publishing(fail)
    monkeypatch.setattr(staging, "_abandon", lambda documents: None)
    api.post("/v1/documents", LARGE)
    assert registry.pending_deletions() == []
    Document.with_hidden.update(written_at=F("written_at") - removal.STALLED * 2)
    deletion.finish(registry.pending_deletions)
    assert nothing_is_stored()


def test_housekeeping_finishes_a_deletion(api):
    upload(api, "a", "Otter")
    upload(api, "b", "Otter", user_id="ann")
    Document.objects.update(state=State.DISCARDED)
    assert (
        found(api, "otter") == api.every("/v1/documents") == api.every("/v1/knowledge_bases") == []
    )
    deletion.finish(registry.pending_deletions)
    assert nothing_is_stored()


def test_a_child_process_analyses_as_the_worker_does(api, monkeypatch):
    monkeypatch.setattr(staging, "BATCH", 25)
    api.post("/v1/documents", LARGE).ok()
    monkeypatch.setattr(analysing, "MANY_PASSAGES", 0)
    api.post("/v1/documents", LARGE | {"user_id": "bob"}).ok()
    held = list(Entry.objects.order_by("id").values_list("traits", "terms", "vector"))
    assert (len(held), held[:60]) == (120, held[60:])
