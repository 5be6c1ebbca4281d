"""Anthropic's own package against a real server, with only its base URL changed."""

import json
import re
from datetime import UTC, datetime, timedelta, timezone
from functools import partial

import anthropic
import httpx2
import pytest

from tests.servers import ROOT
from tests.stores.helpers import Shelf, Tool, if_unchanged, new_task, sha256

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


@pytest.fixture
def stores(server):
    with anthropic.Anthropic(base_url=server.url, api_key="unused") as client:
        yield client.beta.memory_stores


def test_a_time_may_be_in_any_zone(server, stores):
    made = stores.create(name="SDK zones")
    when = made.created_at.astimezone(timezone(timedelta(hours=5, minutes=30)))
    assert made in stores.list(created_at_gte=when, created_at_lte=when).data
    assert stores.memory_versions.list(made.id, created_at_gte=when).data == []
    plain = server.api.get("/v1/memory_stores", **{"created_at[gte]": when.isoformat()})
    assert "UTC" in plain.error(400)


def test_the_six_store_routes(stores):
    made = [stores.create(name=f"SDK {n}", metadata={"a": "1"}) for n in range(3)]
    assert stores.retrieve(made[0].id) == made[0]
    changed = stores.update(made[0].id, name=None, description="New", metadata={"a": None})
    assert (changed.name, changed.description, changed.metadata) == ("SDK 0", "New", {})
    assert stores.archive(made[1].id).archived_at >= made[1].created_at
    listed = stores.list(limit=1, created_at_gte=made[0].created_at, include_archived=True)
    assert [store.name for store in listed] == ["SDK 2", "SDK 1", "SDK 0"]
    assert stores.delete(made[2].id).type == "memory_store_deleted"
    assert [store.id for store in stores.list(created_at_gte=made[0].created_at)] == [made[0].id]


def test_the_five_note_routes_and_the_three_version_routes(stores):
    inside = {"memory_store_id": stores.create(name="SDK").id}
    notes, versions = stores.memories, stores.memory_versions
    note, *_ = (notes.create(**inside, path=path, content="tea") for path in ("/a", "/b/c", "/d"))
    assert notes.retrieve(note.id, **inside).content == "tea"
    listed = notes.list(**inside, depth=1, limit=1)
    assert [(e.type, e.path) for e in listed][:2] == [("memory", "/a"), ("memory_prefix", "/b/")]
    assert [n.content for n in notes.list(**inside, view="full", limit=100)] == ["tea"] * 3
    changed = notes.update(note.id, **inside, content="milk", precondition=if_unchanged("tea"))
    assert changed.content_sha256 == sha256("milk")
    assert notes.delete(note.id, **inside, expected_content_sha256=sha256("milk")).id == note.id
    history = versions.list(**inside, memory_id=note.id, limit=1, created_at_gte=LONG_AGO)
    assert [version.operation for version in history] == ["deleted", "modified", "created"]
    assert versions.retrieve(note.memory_version_id, **inside).content == "tea"
    redacted = versions.redact(note.memory_version_id, **inside)
    assert (redacted.content, redacted.redacted_by.type) == (None, "api_actor")


def test_a_task_is_a_session(server, stores):
    shelf = Shelf.new(server.api)
    task = new_task(server.api, shelf.resource(), owner="sdk-worker")
    Tool(server.api, "sdk-worker", task_id=task["id"]).write("/memories/@customer-notes/a")
    (version,) = stores.memory_versions.list(shelf.id, session_id=task["id"])
    assert (version.created_by.type, version.created_by.session_id) == ("session_actor", task["id"])


def test_errors_are_typed_and_conflicts_are_not_retried(stores):
    store = stores.create(name="SDK")
    note = stores.memories.create(store.id, path="/a", content="")
    with pytest.raises(anthropic.ConflictError) as conflict:
        stores.memories.create(store.id, path="/a/b", content="")
    assert conflict.value.error_code == "memory_path_conflict"
    assert conflict.value.body["error"]["conflicting_memory_id"] == note.id
    assert conflict.value.request_id.startswith("req_")
    assert conflict.value.request.headers["x-stainless-retry-count"] == "0"
    with pytest.raises(anthropic.BadRequestError, match="validation_error"):
        stores.memories.create(store.id, path="a", content="")
    stores.delete(store.id)
    with pytest.raises(anthropic.NotFoundError, match="Memory store not found"):
        stores.retrieve(store.id)


def test_the_manuals_python_examples_run(server, monkeypatch, capsys):
    """A stand-in for Claude reads a missing file, writes one, and then repeats the results."""
    inputs = [
        {"command": "view", "path": "/memories/user.md"},
        {"command": "create", "path": "/memories/user.md", "file_text": "Likes green tea"},
    ]

    results = []

    def claude(request):
        sent = json.loads(request.content)
        if isinstance(latest := sent["messages"][-1]["content"], list):
            results.extend(block for block in latest if block["type"] == "tool_result")
        if not results:
            assert sent["tools"] == [{"type": "memory_20250818", "name": "memory"}]
        block = {"type": "text", "text": str([(r.get("is_error"), r["content"]) for r in results])}
        if inputs:
            block = {"type": "tool_use", "id": "toolu_1", "name": "memory", "input": inputs.pop(0)}
        stop_reason = "tool_use" if block["type"] == "tool_use" else "end_turn"
        message = {"role": "assistant", "content": [block], "stop_reason": stop_reason}
        return httpx2.Response(200, json=message | {"id": "msg_1", "usage": {}})

    def client(real, **options):
        stand_in = {"http_client": httpx2.Client(transport=httpx2.MockTransport(claude))}
        return real(**options or stand_in | {"api_key": "unused"})

    monkeypatch.setattr(anthropic, "Anthropic", partial(client, anthropic.Anthropic))
    page = (ROOT / "docs/stores.md").read_text().replace("http://localhost:8080", server.url)
    for example in re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        exec(example, {})
    reply, listing = capsys.readouterr().out.splitlines()
    assert listing == "/customers/sam.md"
    assert "(True, 'The path /memories/user.md does not exist." in reply
    assert "(None, 'File created successfully" in reply
    assert server.api.found("tea", user_id="maya-agent") == ["Likes green tea"]
