import asyncio
import json

import pytest
from mcp import Client

from longmemory.tenants.keys import create_key
from tests.clients import Api
from tests.tenants.world import SECRET, every_row, fill_user

RULE = {"who": "self", "topic": "allergy", "value": "shellfish", "type": "must", "until": ""}
NOTE = {"command": "create", "path": "/memories/plan.md", "file_text": "Visit Ghent"}
WRITES = {"save": {"memories": ["Tea"]}, "memory": NOTE}


async def use_every_tool(url, mode):
    async with Client(url, mode=mode) as client:

        async def call(name, **arguments):
            result = await client.call_tool(name, arguments)
            assert not result.is_error, result
            return result.content[0].text

        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["save", "search", "recall", "forget", "memory"]
        assert not any("user_id" in tool.input_schema["properties"] for tool in tools)
        saved = json.loads(await call("save", memories=["Keeps bees"], preferences=[RULE]))
        memory_id = saved["stored"][0]["id"]
        found = await call("search", query="bees")
        assert "Keeps bees" in found and memory_id in found
        assert "[RULE] allergy: shellfish" in await call("recall")
        await call("forget", id=memory_id)
        assert "bees" not in await call("search", query="bees")
        await call("memory", **NOTE)
        assert "Visit Ghent" in await call("memory", command="view", path=NOTE["path"])
        return client.protocol_version


@pytest.mark.parametrize("mode, version", [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_the_official_client_lists_and_calls_every_tool(server, mode, version):
    assert asyncio.run(use_every_tool(f"{server.url}/mcp?user_id=mcp-{mode}", mode)) == version


def rpc(api, method, params=None, user_id="ann", **more):
    message = {"jsonrpc": "2.0", "id": 0, "method": method, "params": params}
    return api.post("/mcp", message, user_id=user_id, **more)


def call(api, name, arguments, user_id="ann"):
    result = rpc(api, "tools/call", {"name": name, "arguments": arguments}, user_id).ok()["result"]
    return result["isError"], result["content"][0]["text"]


def test_a_model_reaches_only_the_owner_in_the_url(api, outsider):
    ids = fill_user(api)
    before = every_row()
    for caller, user_id in [(api, "bob"), (outsider, "ann")]:
        assert call(caller, "search", {"query": SECRET}, user_id) == (False, "Nothing found.")
        assert call(caller, "forget", {"id": ids["memories"]}, user_id) == (
            True,
            "Memory not found.",
        )
        for field in ("user_id", "owner_id"):
            assert call(caller, "search", {"query": SECRET, field: "ann"}, user_id)[0]
    store_id = api.get("/v1/users/ann").ok()["memory_store_id"]
    assert call(api, "search", {"query": SECRET, "memory_store_ids": [store_id]}, "bob")[0]
    assert every_row() == before


def test_a_read_only_key_reads_and_changes_nothing(api):
    ids = fill_user(api)
    reader, before = Api(create_key(tenant=api.tenant, access="read_only")[1]), every_row()
    assert SECRET in call(reader, "search", {"query": SECRET})[1]
    for name, arguments in (WRITES | {"forget": {"id": ids["memories"]}}).items():
        assert call(reader, name, arguments) == (True, "This key is read-only.")
    assert every_row() == before


def test_a_bad_argument_is_a_result_that_the_model_can_act_on(api):
    assert call(api, "search", {"query": 5}) == (True, "query: Must be a string.")
    assert call(api, "memory", {"command": "view", "path": "/memories/none.md"})[0]


def test_the_transport_s_rules(api):
    assert rpc(api, "ping").ok() == {"jsonrpc": "2.0", "id": 0, "result": {}}
    assert rpc(Api(), "ping").status == 401
    assert "user_id" in api.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "ping"}).error(400)
    assert api.get("/mcp", user_id="ann").status == 405
    assert rpc(api, "ping", headers={"Origin": "https://other.test"}).status == 403
    notified = api.post("/mcp", {"jsonrpc": "2.0", "method": "notifications/x"}, user_id="ann")
    assert (notified.status, notified.content) == (202, b"")


def test_protocol_errors_have_their_codes(api):
    answers = {
        -32700: api.post("/mcp", b"{", user_id="ann"),
        -32600: api.post("/mcp", [], user_id="ann"),
        -32601: rpc(api, "resources/list"),
        -32602: rpc(api, "tools/call", {"name": ["save"]}),
        -32022: rpc(api, "ping", headers={"MCP-Protocol-Version": "2099-01-01"}),
    }
    assert [answer.json()["error"]["code"] for answer in answers.values()] == list(answers)
