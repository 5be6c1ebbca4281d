import asyncio
import json
import subprocess

import pytest
from jsonschema import Draft202012Validator
from mcp import Client, StdioServerParameters

from longmemory.tenants.keys import create_key
from tests.clients import Api
from tests.servers import Server
from tests.stores.helpers import Shelf, new_task
from tests.tenants.world import SECRET, every_row, fill_user

STATELESS = "2026-07-28"
STRICT_KEYWORDS = {"type", "description", "enum", "items", "anyOf"}
STRICT_KEYWORDS |= {"properties", "required", "additionalProperties"}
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
        names = ["save", "search", "recall", "forget", "memory", "review"]
        assert [tool.name for tool in tools] == names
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


def stdio(server, *arguments):
    command, *args = (*server.program, "mcp", *arguments)
    return StdioServerParameters(command=command, args=args, env=server.environment, cwd=server.cwd)


def test_stdio_works_beside_a_running_server(server):
    assert asyncio.run(use_every_tool(stdio(server, "--user-id", "stdio"), "auto")) == STATELESS
    assert server.api.found("Ghent", user_id="stdio") == ["Visit Ghent"]


def test_stdio_needs_no_server_and_answers_every_request_on_one_line(tmp_path):
    unstarted = Server(tmp_path / "data")
    messages = [
        message("initialize", {"protocolVersion": "2025-06-18"}),
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        message("ping", {"padding": "x" * 2**20}),
        tool_call("save", memories=["Keeps\nbees in Łódź"]),
        tool_call("search", query="bees"),
    ]
    done = subprocess.run(
        [*unstarted.program, "mcp", "--user-id", "ann"],
        input="\n".join(["{", "", *map(json.dumps, messages)]).encode(),
        env=unstarted.environment,
        cwd=unstarted.cwd,
        capture_output=True,
        check=True,
    )
    broken, hello, large, _, found = map(json.loads, done.stdout.splitlines())
    assert (broken["error"]["code"], large["error"]["code"], large["id"]) == (-32700, -32600, 0)
    assert hello["result"]["protocolVersion"] == "2025-06-18"
    assert "Keeps bees in Łódź" in found["result"]["content"][0]["text"]


def message(method, params=None):
    return {"jsonrpc": "2.0", "id": 0, "method": method, "params": params}


def tool_call(name, **arguments):
    return message("tools/call", {"name": name, "arguments": arguments})


def rpc(api, method, params=None, user_id="ann", **more):
    return api.post("/mcp", message(method, params), user_id=user_id, **more)


def call(api, name, arguments, user_id="ann", **url):
    result = api.post("/mcp", tool_call(name, **arguments), user_id=user_id, **url).ok()["result"]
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


def test_headers_must_describe_the_body(api):
    def send(**labels):
        headers = {name.replace("_", "-"): value for name, value in labels.items()}
        return api.post("/mcp", tool_call("save", memories=["Tea"]), user_id="ann", headers=headers)

    new = {"MCP_Protocol_Version": STATELESS}
    for answer in [
        send(**new, Mcp_Method="tools/call", Mcp_Name="search"),
        send(**new, Mcp_Method="tools/list", Mcp_Name="save"),
        send(**new, Mcp_Method="tools/call"),
        send(**new, Mcp_Name="save"),
        send(Mcp_Name="search"),
        rpc(api, "ping", {"_meta": {"io.modelcontextprotocol/protocolVersion": STATELESS}}),
    ]:
        assert (answer.status, answer.json()["error"]["code"]) == (400, -32020)
    assert api.found("Tea") == []
    assert send(**new, Mcp_Method="tools/call", Mcp_Name="=?base64?c2F2ZQ==?=").ok()
    assert api.found("Tea") == ["Tea"]


def test_an_unknown_method_is_a_404_only_without_a_handshake(api):
    headers = {"MCP-Protocol-Version": STATELESS, "Mcp-Method": "other"}
    assert (rpc(api, "other", headers=headers).status, rpc(api, "other").status) == (404, 200)


def test_the_version_that_has_batches_is_served_them(api):
    def send(batch, headers=None):
        return api.post("/mcp", batch, user_id="ann", headers=headers)

    note, save = (
        {"jsonrpc": "2.0", "method": "notifications/x"},
        tool_call("save", memories=["Tea"]),
    )
    assert send([save], {"MCP-Protocol-Version": "2025-06-18"}).status == 400
    assert send([save] * 21).status == 400
    assert send([save], {"Mcp-Name": "search"}).ok()[0]["error"]["code"] == -32020
    assert (send([note]).status, api.found("Tea")) == (202, [])
    saved, bad = send([note, save, 5], {"MCP-Protocol-Version": "2025-03-26"}).ok()
    assert (saved["result"]["isError"], bad["error"]["code"]) == (False, -32600)


def blank(schema):
    """What a model in strict mode sends where it has nothing to say. Checks that mode's rules."""
    assert schema.keys() <= STRICT_KEYWORDS
    if "anyOf" in schema:
        return [*map(blank, schema["anyOf"])][-1]
    if schema["type"] == "object":
        assert schema["required"] == [*schema["properties"]]
        assert schema["additionalProperties"] is False
        return {name: blank(inner) for name, inner in schema["properties"].items()}
    if schema["type"] == "array":
        blank(schema["items"])
    return {"array": [], "string": "", "integer": 0}[schema["type"]]


def test_the_schemas_are_short_and_strict_and_their_blanks_mean_absent(api):
    tools = rpc(api, "tools/list").ok()["result"]["tools"]
    assert len(json.dumps(tools)) < 6500
    schemas = {tool["name"]: tool["inputSchema"] for tool in tools}

    def strictly(name, **given):
        Draft202012Validator(schemas[name]).validate(arguments := blank(schemas[name]) | given)
        failed, text = call(api, name, arguments)
        assert not failed, text
        return text

    memory = blank(schemas["save"]["properties"]["memories"]["items"])
    for city in "Ghent", "Lyon":
        strictly("save", memories=[memory | {"text": f"Lives in {city}", "key": "home"}])
    strictly("save", memories=[memory | {"text": "Keeps bees"}], preferences=[RULE])
    chat = [{"role": "user", "content": "I sold the hives"}]
    strictly("save", messages=chat, conversation_id="one", outdated=["Keeps bees"])
    assert sorted(api.found("any")) == ["I sold the hives", "Lives in Lyon"]
    assert "Lyon" in strictly("search", query="Lives in Lyon")
    assert "shellfish" in strictly("recall")
    assert "/memories/notes/" in strictly("memory", command="view", path="/memories")


def test_only_the_tools_that_change_nothing_are_called_harmless(api):
    hints = {t["name"]: t["annotations"] for t in rpc(api, "tools/list").ok()["result"]["tools"]}
    assert [name for name in hints if not hints[name]["destructiveHint"]] == ["search", "recall"]
    assert [name for name in hints if hints[name]["readOnlyHint"]] == ["search", "recall"]


def test_attached_stores_are_mounted_and_searched(api):
    repo, write = Shelf.new(api, "Repo"), NOTE | {"path": "/memories/@repo/new.md"}
    assert "No store is mounted" in call(api, "memory", write)[1]
    api.put("/v1/users/ann/stores", {"resources": [repo.resource(instructions="Be brief.")]}).ok()
    assert "Be brief." in rpc(api, "initialize").ok()["result"]["instructions"]
    assert not call(api, "memory", write)[0]
    assert repo.texts() == {"/new.md": "Visit Ghent"}
    found = call(api, "search", {"query": "Ghent"})[1]
    assert f", {write['path']}] Visit Ghent" in found and f" {write['path']} Visit" in found
    api.put("/v1/users/ann/stores", {"resources": [repo.resource(access="read_only")]}).ok()
    assert "read-only" in call(api, "memory", write)[1]
    assert api.every("/v1/memory_stores", kind="own") == []


def test_a_task_in_the_url_gives_its_stores_and_its_name(api):
    repo = Shelf.new(api, "Repo")
    task_id = new_task(api, repo.resource())["id"]
    assert not call(api, "memory", NOTE | {"path": "/memories/@repo/a.md"}, task_id=task_id)[0]
    assert not call(api, "save", {"memories": ["Tea"]}, task_id=task_id)[0]
    versions = repo.versions() + Shelf.own(api).versions()
    assert [version["created_by"]["task_id"] for version in versions] == [task_id] * 2
    assert "Visit Ghent" in call(api, "search", {"query": "Ghent"}, task_id=task_id)[1]
    assert rpc(api, "ping", user_id="bob", task_id=task_id).status == 404


def test_the_list_of_ids_shows_no_saved_password(api):
    api.save("The door code is 12345678", "The door is red")
    api.post("/v1/saved_passwords", {"name": "Door", "value": "12345678"}).ok()
    ids = call(api, "search", {"query": "door"})[1].partition("### Ids and paths")[2]
    assert "is red" in ids and "12345678" not in ids
