import asyncio
import json
import pickle
import time
from contextlib import nullcontext
from datetime import UTC, datetime
from io import BytesIO

import pytest
from loopback import Loopback
from story import FACT, QUESTION

import longmemory_client as client
from longmemory_client import AsyncMemory, AuthenticatedClient, Memory, models
from longmemory_client.api.documents import upload_documents
from longmemory_client.api.memory_stores import get_store
from longmemory_client.types import File
from tests.servers import ROOT, Server

ADMIN_KEY = "an admin key that is long enough"
SAVED = json.dumps({"stored": [], "outdated": [], "preferences": [], "events": []})


def test_save_search_list_change_and_forget(memory, user):
    at = datetime(2026, 3, 2, tzinfo=UTC)
    fact = {"text": FACT, "metadata": {"n": [1]}, "occurred_at": at, "expires_at": "2999-01-01"}
    stored = memory.save(user, [fact, "Bakes bread."]).stored[0]
    found = memory.search(user, QUESTION)
    assert FACT in found.context
    assert (found.memories[0].metadata, found.memories[0].occurred_at) == ({"n": [1]}, at)
    assert [m.text for m in memory.list_memories(user, metadata={"n": 1}, since=at).data] == [FACT]
    assert len(list(memory.each(memory.list_memories, user, limit=1))) == 2
    assert memory.update_memory(stored.id, pinned=True).expires_at
    assert memory.update_memory(stored.id, expires_at=None).expires_at is None
    memory.forget_memory(stored.id)
    assert FACT not in memory.search(user, QUESTION).context


def test_an_absent_field_prints_plainly(memory, user):
    assert "reason=UNSET" in repr(memory.save(user, [FACT]))


def test_every_operation_is_a_method():
    paths = json.loads((ROOT / "openapi.json").read_text())["paths"].values()
    names = [operation["operationId"] for path in paths for operation in path.values()]
    assert [n for n in names if not (hasattr(Memory, n) and hasattr(AsyncMemory, n))] == []


def test_a_user_is_exported_and_imported(memory, user):
    memory.save(user, [FACT])
    memory.import_user(**memory.export_user(user).to_dict() | {"user_id": f"{user} 2"})
    assert FACT in memory.search(f"{user} 2", QUESTION).context


def test_names_in_a_url_are_escaped(memory, user):
    memory.save(user, messages=[{"role": "user", "content": FACT}], conversation_id="a/b?c#%41")
    memory.forget_conversation("a/b?c#%41", user_id=user)
    assert memory.list_memories(user).data == []
    with pytest.raises(ValueError, match="memory_id"):
        memory.delete_note(memory.create_store(name="Kept").id, "..")


def test_uploads(memory, user, tmp_path):
    (tmp_path / "menu.txt").write_text("Dinner menu: biryani.")
    memory.upload(tmp_path / "menu.txt", ("b.txt", b"Other."), user_id=user, metadata={"n": 1})
    assert memory.search(user, "dinner menu", metadata={"n": 1}).documents[0].name == "menu.txt"


def test_the_async_client_serves_one_event_loop_after_another(server, user):
    memory = AsyncMemory(server.url)
    asyncio.run(memory.save(user, [FACT, "Bakes bread."]))

    async def read():
        async with memory:
            await memory.upload(("menu.txt", b"Food that is allergic."), user_id=user)
            assert len([m async for m in memory.each(memory.list_memories, user, limit=1)]) == 2
            return await asyncio.gather(*(memory.search(user, QUESTION) for _ in range(5)))

    assert all(FACT in found.context for found in asyncio.run(read()))


def test_the_generated_functions(server, user):
    api = AuthenticatedClient(server.url, token="KEY")
    menu = File(BytesIO(b"Dinner menu --+++ vegetable biryani."), file_name="menu.txt")
    body = models.FileUploadRequest(file=[menu], user_id=user)
    assert upload_documents.sync(client=api, body=body).documents[0].passages == 1
    assert get_store.sync("memstore_" + "0" * 32, client=api).error.type_ == "not_found_error"


def test_errors_are_typed(memory):
    with pytest.raises(client.BadRequest, match=r"memories\[0\]") as raised:
        memory.save("ann", ["half a character: \ud800"])
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.status, error.code) == (400, "validation_error") and error.request_id
    with pytest.raises(client.NotFound):
        memory.get_store("memstore_" + "0" * 32)
    with pytest.raises(client.TooLarge):
        memory.save("ann", ["x" * 2**21])
    with pytest.raises(ValueError, match="http://"):
        Memory("localhost:8080")


def test_keys(tmp_path, monkeypatch):
    with Server(tmp_path / "data", LM_ADMIN_KEY=ADMIN_KEY, LM_WORKERS="1") as server:
        admin = Memory(server.url, ADMIN_KEY)
        tenant = admin.create_tenant(name="shop")
        with pytest.raises(client.Unauthorized):
            Memory(server.url).stats()
        with pytest.raises(client.Forbidden):
            Memory(server.url, admin.create_key(tenant.id, access="read_only").api_key).save("a")
        monkeypatch.setenv("LONGMEMORY_URL", server.url)
        monkeypatch.setenv("LONGMEMORY_KEY", tenant.api_key)
        assert Memory().save("ann", [FACT]).stored
        assert Memory.local(server.data_dir).list_memories("ann").data


def test_a_proxy_is_not_used_for_this_machine(server, down, monkeypatch):
    monkeypatch.setenv("http_proxy", down.url)
    monkeypatch.setenv("no_proxy", "")
    assert Memory(server.url).health().status == "ok"


def test_a_proxy_is_used_for_another_machine(monkeypatch):
    class Proxy(Loopback):
        def answer(self, path, body):
            return 200, {}, json.dumps({"status": path})

    with Proxy() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert (
            Memory("http://memory.invalid/a/").health().status == "http://memory.invalid/a/healthz"
        )


class Flaky(Loopback):
    """Fails in this way once, and then saves."""

    def __init__(self, status, headers=None, seconds=0):
        self.failure, self.seconds = status and (status, headers or {}, "<html>"), seconds

    def answer(self, path, body):
        time.sleep(self.seconds)
        return self.failure if len(self.requests) == 1 else (200, {}, SAVED)


@pytest.mark.parametrize("kind", [Memory, AsyncMemory])
@pytest.mark.parametrize(
    "flaky, fields, error",
    [
        (Flaky(429, {"Retry-After": "0"}), {"events": [{"kind": "order"}]}, None),
        (Flaky(429, {"Retry-After": "60"}), {}, client.RateLimited),
        (Flaky(502), {"memories": [FACT]}, None),
        (Flaky(502), {"preferences": [{"who": "self"}]}, client.ServerError),
        (Flaky(500), {}, client.ServerError),
        (Flaky(200), {}, client.APIError),
        (Flaky(None), {"events": [{"id": "1"}]}, None),
        (Flaky(None), {"events": [{"kind": "order"}]}, client.ConnectionFailed),
    ],
)
def test_a_call_is_sent_again_only_where_that_is_safe(kind, flaky, fields, error):
    def save():
        result = kind(flaky.url).save("ann", **fields)
        return asyncio.run(result) if kind is AsyncMemory else result

    with flaky, pytest.raises(error) if error else nullcontext():
        save()
    assert len(flaky.requests) == (1 if error else 2)


def test_a_slow_server_times_out():
    with Flaky(None, seconds=1) as slow, pytest.raises(client.Timeout):
        Memory(slow.url, timeout=0.05, retries=0).search("ann", QUESTION)
