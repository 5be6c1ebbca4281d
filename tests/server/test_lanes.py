"""A search waits for no other kind of request."""

import json
from contextlib import ExitStack

import pytest

from longmemory.core import lanes
from longmemory.core.db.databases import SQLITE_FILE
from longmemory.core.db.locks import writer_lock
from tests.server.test_server import answer, connect, head, save_request


def mcp_call(tool, **arguments):
    params = {"name": tool, "arguments": arguments}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


def post(route, message):
    body = json.dumps(message).encode()
    return head(f"POST {route}", f"Content-Length: {len(body)}", "Connection: close") + body


@pytest.mark.sqlite
def test_searches_are_answered_among_blocked_writes_and_stalled_uploads(server):
    server.api.save("Keeps bees", user_id="busy")
    upload = head("POST /v1/documents", "Content-Length: 9000000") + b"{"
    writes = [save_request(f"Waited {n}") for n in range(30)]
    writes += [post("/mcp?user_id=slow", mcp_call("save", memories=[f"{n}"])) for n in range(30)]
    with ExitStack() as clients:
        with writer_lock(server.data_dir / SQLITE_FILE):
            for _ in range(40):
                clients.enter_context(connect(server, upload))
            waiting = [clients.enter_context(connect(server, write)) for write in writes]
            for _ in range(5):
                assert server.api.found("bees", user_id="busy") == ["Keeps bees"]
                found = server.api.post("/mcp?user_id=busy", mcp_call("search", query="bees"))
                assert "Keeps bees" in found.ok()["result"]["content"][0]["text"]
        for status, body in map(answer, waiting):  # None of them had given up by then.
            assert status == 200
            assert not body.get("result", {}).get("isError")


def test_a_request_that_gets_no_turn_is_a_503_and_leaves_no_place_taken(api, monkeypatch):
    monkeypatch.setattr(lanes, "READS", lanes.Lane("read", size=1, timeout=0.01))
    monkeypatch.setattr(lanes, "WRITES", lanes.Lane("write", size=0, timeout=0.01))
    refused = api.post("/v1/memories", {"user_id": "ann", "memories": ["Keeps bees"]})
    assert "too busy" in refused.error(503)
    assert refused.headers["Retry-After"] == "1"
    assert api.found("bees") == []
    assert [lanes.READS.try_enter(), lanes.READS.try_enter()] == [True, False]
