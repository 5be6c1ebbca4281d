"""JSON-RPC messages in, answers out. One answer suits both the handshake and the 2026 protocol."""

from typing import Any

from longmemory.core.errors import DomainError
from memories.mcp.tools import INSTRUCTIONS, TOOLS, Caller

Json = dict[str, Any]

HANDSHAKE_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
VERSIONS = ("2026-07-28", *HANDSHAKE_VERSIONS)
SERVER = {"name": "longmemory", "title": "LongMemory", "version": "1"}
ABOUT = {"capabilities": {"tools": {}}, "instructions": INSTRUCTIONS}
CACHING = {"ttlMs": 300_000, "cacheScope": "private"}

PARSE_ERROR, INVALID_REQUEST, NO_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602
UNSUPPORTED_VERSION = -32022


class RpcError(Exception):
    def __init__(self, code: int, message: str, **more: Any) -> None:
        self.error = {"code": code, "message": message, **more}

    def answer(self, message_id: str | int | None = None) -> Json:
        return {"jsonrpc": "2.0", "id": message_id, "error": self.error}


def answer(caller: Caller, message: Any, version: str | None) -> tuple[int, Json | None]:
    """The HTTP status and the body for one message. A notification has no body."""
    if not is_well_formed(message):
        return 400, RpcError(INVALID_REQUEST, "Send one JSON-RPC 2.0 message.").answer()
    if "id" not in message or "method" not in message:
        return 202, None
    if version and version not in VERSIONS:
        return 400, unsupported(version).answer(message["id"])
    try:
        result = run(caller, message["method"], message.get("params") or {})
    except RpcError as error:
        return 200, error.answer(message["id"])
    marks = {"resultType": "complete"} if version == VERSIONS[0] or "ttlMs" in result else {}
    return 200, {"jsonrpc": "2.0", "id": message["id"], "result": result | marks}


def is_well_formed(message: Any) -> bool:
    return (
        isinstance(message, dict)
        and message.get("jsonrpc") == "2.0"
        and type(message.get("id", 0)) in (str, int)
        and isinstance(message.get("params") or {}, dict)
        and (isinstance(message.get("method"), str) or bool(message.keys() & {"result", "error"}))
    )


def unsupported(version: str) -> RpcError:
    data = {"supported": VERSIONS, "requested": version}
    return RpcError(UNSUPPORTED_VERSION, "Unsupported protocol version.", data=data)


def run(caller: Caller, method: str, params: Json) -> Json:
    match method:
        case "initialize":
            asked = params.get("protocolVersion")
            agreed = asked if asked in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[0]
            return {"protocolVersion": agreed, "serverInfo": SERVER, **ABOUT}
        case "server/discover":
            meta = {"io.modelcontextprotocol/serverInfo": SERVER}
            return {"supportedVersions": VERSIONS, "_meta": meta, **ABOUT, **CACHING}
        case "ping":
            return {}
        case "tools/list":
            return {"tools": [tool.describe() for tool in TOOLS.values()], **CACHING}
        case "tools/call":
            return call_tool(caller, params.get("name"), params.get("arguments") or {})
    raise RpcError(NO_METHOD, "Method not found.")


def call_tool(caller: Caller, name: Any, arguments: Any) -> Json:
    if not isinstance(name, str) or name not in TOOLS:
        raise RpcError(INVALID_PARAMS, f"Unknown tool. The tools are {', '.join(TOOLS)}.")
    if not isinstance(arguments, dict):
        raise RpcError(INVALID_PARAMS, "arguments: Must be an object.")
    try:
        text, failed = TOOLS[name].call(caller, arguments), False
    except DomainError as error:  # A result, so that the model reads it and can try again.
        text, failed = error.message, True
    return {"content": [{"type": "text", "text": text}], "isError": failed}
