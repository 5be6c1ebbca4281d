"""JSON-RPC messages in, answers out, for the versions with a handshake and the one without."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any

from longmemory.core.errors import Invalid
from longmemory.core.http.bodies import parse_json
from longmemory.core.http.responses import as_domain_error
from memories.mcp.tools import TOOLS, Caller

Json = dict[str, Any]
Headers = Mapping[str, str] | None  # None over stdio.

STATELESS_VERSION = "2026-07-28"
BATCH_VERSION = "2025-03-26"  # Also what a request that names no version speaks.
HANDSHAKE_VERSIONS = ("2025-11-25", "2025-06-18", BATCH_VERSION, "2024-11-05")
VERSIONS = (STATELESS_VERSION, *HANDSHAKE_VERSIONS)
VERSION_HEADER = "MCP-Protocol-Version"
MAX_BATCH = 20

SERVER = {"name": "longmemory", "title": "LongMemory", "version": "1"}
CACHING = {"ttlMs": 300_000, "cacheScope": "private"}

PARSE_ERROR, INVALID_REQUEST, NO_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602
INTERNAL_ERROR, HEADER_MISMATCH, UNSUPPORTED_VERSION = -32603, -32020, -32022


class RpcError(Exception):
    def __init__(self, code: int, message: str, *, status: int = 400, **more: Any) -> None:
        self.status, self.error = status, {"code": code, "message": message, **more}

    def answer(self, message_id: str | int | None = None) -> tuple[int, Json]:
        return self.status, {"jsonrpc": "2.0", "id": message_id, "error": self.error}


def answer(caller: Caller, body: bytes, headers: Headers = None) -> tuple[int, Any]:
    """The HTTP status and the answer to a message or a batch. A notification has no answer."""
    try:
        message = parse_json(body)
    except Invalid as error:
        return RpcError(PARSE_ERROR, str(error)).answer()
    if not isinstance(message, list):
        return answer_one(caller, message, headers)
    if (headers or {}).get(VERSION_HEADER, BATCH_VERSION) != BATCH_VERSION:
        return RpcError(INVALID_REQUEST, f"Only version {BATCH_VERSION} has batches.").answer()
    if not 0 < len(message) <= MAX_BATCH:
        return RpcError(INVALID_REQUEST, f"A batch has 1 to {MAX_BATCH} messages.").answer()
    answers = [reply for each in message if (reply := answer_one(caller, each, headers)[1])]
    return (200, answers) if answers else (202, None)


def answer_one(caller: Caller, message: Any, headers: Headers) -> tuple[int, Json | None]:
    if not is_well_formed(message):
        return RpcError(INVALID_REQUEST, "Not a JSON-RPC 2.0 message.").answer()
    if "id" not in message or "method" not in message:
        return 202, None
    method, params = message["method"], message.get("params") or {}
    try:
        stateless = version_of(params, headers) == STATELESS_VERSION
        if headers is not None:
            check_headers(headers, method, params, required=stateless)
        if (result := run(caller, method, params)) is None:
            raise RpcError(NO_METHOD, "Method not found.", status=404 if stateless else 200)
    except RpcError as error:
        return error.answer(message["id"])
    marks = {"resultType": "complete"} if stateless or "ttlMs" in result else {}
    return 200, {"jsonrpc": "2.0", "id": message["id"], "result": result | marks}


def is_well_formed(message: Any) -> bool:
    return (
        isinstance(message, dict)
        and message.get("jsonrpc") == "2.0"
        and type(message.get("id", 0)) in (str, int)
        and isinstance(message.get("params") or {}, dict)
        and isinstance(message.get("method", ""), str)
        and bool(message.keys() & {"method", "result", "error"})
    )


def version_of(params: Json, headers: Headers) -> Any:
    meta = params.get("_meta")
    named = meta.get("io.modelcontextprotocol/protocolVersion") if isinstance(meta, dict) else None
    version = named if headers is None else headers.get(VERSION_HEADER)
    if named not in (None, version):
        raise mismatch(VERSION_HEADER)
    if version and version not in VERSIONS:
        data = {"supported": VERSIONS, "requested": version}
        raise RpcError(UNSUPPORTED_VERSION, "Unsupported protocol version.", data=data)
    return version


def check_headers(headers: Mapping[str, str], method: str, params: Json, *, required: bool) -> None:
    """A gateway may allow a request by these headers, so in any version they must be true."""
    labels = {"Mcp-Method": [method]}
    if method == "tools/call" and isinstance(name := params.get("name"), str):
        labels["Mcp-Name"] = [name, f"=?base64?{b64encode(name.encode()).decode()}?="]
    for header, spellings in labels.items():
        if (required or header in headers) and headers.get(header) not in spellings:
            raise mismatch(header)


def mismatch(header: str) -> RpcError:
    return RpcError(HEADER_MISMATCH, f"The {header} header is missing or differs from the body.")


def run(caller: Caller, method: str, params: Json) -> Json | None:
    match method:
        case "initialize":
            asked = params.get("protocolVersion")
            agreed = asked if asked in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[0]
            return {"protocolVersion": agreed, "serverInfo": SERVER, **about(caller)}
        case "server/discover":
            meta = {"io.modelcontextprotocol/serverInfo": SERVER}
            return {"supportedVersions": VERSIONS, "_meta": meta, **about(caller), **CACHING}
        case "ping":
            return {}
        case "tools/list":
            return {"tools": [tool.describe() for tool in TOOLS.values()], **CACHING}
        case "tools/call":
            return call_tool(caller, params.get("name"), params.get("arguments") or {})
    return None


def about(caller: Caller) -> Json:
    return {"capabilities": {"tools": {}}, "instructions": caller.instructions}


def call_tool(caller: Caller, name: Any, arguments: Any) -> Json:
    if not isinstance(name, str) or name not in TOOLS:
        raise RpcError(INVALID_PARAMS, f"The tools are {', '.join(TOOLS)}.", status=200)
    if not isinstance(arguments, dict):
        raise RpcError(INVALID_PARAMS, "arguments: Must be an object.", status=200)
    try:
        text, failed = TOOLS[name].call(caller, arguments), False
    except Exception as error:  # A result, so that the model reads it and a batch goes on.
        text, failed = str(as_domain_error(error)), True
    return {"content": [{"type": "text", "text": text}], "isError": failed}
