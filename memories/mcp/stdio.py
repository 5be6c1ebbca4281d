"""MCP's stdio transport: one JSON message a line."""

from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

import orjson
from django.db import close_old_connections

from longmemory.core.errors import Invalid
from longmemory.core.http.bodies import MB, parse_json
from longmemory.core.http.responses import as_domain_error
from memories.mcp.protocol import INTERNAL_ERROR, INVALID_REQUEST, RpcError, answer
from memories.mcp.tools import Caller


def serve(new_caller: Callable[[], Caller], source: IO[bytes], sink: IO[bytes]) -> None:
    """Answer until the input ends. A caller is made for each line, since its mounts can change."""
    for line in source:
        if line.strip() and (reply := reply_to(line, new_caller)):
            sink.write(orjson.dumps(reply) + b"\n")
            sink.flush()


def reply_to(line: bytes, new_caller: Callable[[], Caller]) -> Any:
    if len(line) > MB:
        return failure(line, RpcError(INVALID_REQUEST, "A message is at most 1 MB."))
    close_old_connections()
    try:
        return answer(new_caller(), line)[1]
    except Exception as error:
        return failure(line, RpcError(INTERNAL_ERROR, str(as_domain_error(error))))


def failure(line: bytes, error: RpcError) -> Any:
    """With the request's id if it can be read: the client would otherwise wait for ever."""
    with suppress(Invalid):
        if isinstance(message := parse_json(line), dict):
            return error.answer(message["id"])[1] if "id" in message else None
    return error.answer()[1]
