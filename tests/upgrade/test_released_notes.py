"""Notes that 0.1.0 wrote can be filtered and restored like new ones."""

import json

import pytest

from tests.clients import LiveApi
from tests.upgrade.test_released_data import FACTS, released, server  # noqa: F401


@pytest.mark.sqlite
def test_old_notes_are_found_by_their_metadata_and_restored_whole(released):  # noqa: F811
    def listed(**query):
        found = api.every("/v1/memories", user_id="ann", **query)
        return {m["id"]: m | {"created_at": None, "updated_at": None} for m in found}

    with released:
        api = LiveApi(released.port, FACTS["key"])
        store = "/v1/memory_stores/" + api.get("/v1/users/ann").ok()["memory_store_id"]
        before = listed()
        labelled = next(memory for memory in before.values() if memory["metadata"])
        assert labelled["id"] in listed(metadata=json.dumps(labelled["metadata"]))
        for note_id in before:
            version_id = api.get(f"{store}/memories/{note_id}").ok()["memory_version_id"]
            api.delete(f"{store}/memories/{note_id}").ok()
            api.post(f"{store}/memory_versions/{version_id}/restore").ok()
        assert listed() == before
