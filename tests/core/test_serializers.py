"""Requests on all threads share one instance of each serializer, so none may keep state."""

import copy

from longmemory.core.http.serializers import shared
from tests.tenants.world import fill_tenant


def state(field):
    """Its attributes and those of its fields, apart from what DRF builds on first use."""
    inner = [*getattr(field, "fields", {}).values(), *filter(None, [getattr(field, "child", None)])]
    built_once = {"fields", "root", "_validators"}
    own = {name: value for name, value in vars(field).items() if name not in built_once}
    copies = {n: copy.copy(v) if isinstance(v, list | dict | set) else v for n, v in own.items()}
    return copies, [state(each) for each in inner]


def test_no_request_leaves_a_trace_on_a_shared_serializer(api, monkeypatch):
    before = {}

    def watched(*key):
        serializer = shared(*key)
        before.setdefault(serializer, state(serializer))
        return serializer

    monkeypatch.setattr("longmemory.core.http.serializers.shared", watched)
    shared.cache_clear()
    fill_tenant(api)
    api.search("bees", topics=["notes"])
    api.post("/v1/memories", {"user_id": "ann", "memories": [{"text": 5}]}).error(400)
    assert len(before) > 5
    assert {serializer: state(serializer) for serializer in before} == before
