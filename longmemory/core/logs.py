"""Logs that name a request by its id and route, and hold no user's text and no key."""

import logging
import re
import secrets
import traceback
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from datetime import UTC, datetime
from sqlite3 import OperationalError
from typing import Any, NamedTuple
from urllib.parse import quote

from django.core.signals import request_finished
from django.dispatch import receiver

from longmemory.core import clock

logger = logging.getLogger("longmemory.requests")

CALLERS_ID = re.compile(r"[ -~]{1,255}")
TRACEPARENT = re.compile(r"(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}")
QUOTES_A_REQUEST = re.compile(r"(Invalid request|Error handling request).*", re.DOTALL)


class RequestIds(NamedTuple):
    ours: str = "-"
    callers: str = ""  # From X-Request-ID.
    trace: str = ""  # From traceparent.


class Outcome(NamedTuple):
    method: str
    route: str
    status: int
    seconds: float


NO_REQUEST = RequestIds()

request_ids = ContextVar("request_ids", default=NO_REQUEST)
caller = ContextVar("caller", default="-")  # The id of the request's key, never the key.
outcome: ContextVar[Outcome | None] = ContextVar("outcome", default=None)


def begin_request(environ: Mapping[str, Any]) -> RequestIds:
    """Name the request that this thread now serves. A malformed id is ignored."""
    callers = CALLERS_ID.fullmatch(environ.get("HTTP_X_REQUEST_ID", ""))
    trace = TRACEPARENT.match(environ.get("HTTP_TRACEPARENT", ""))
    ours = f"req_{secrets.token_hex(12)}"
    request_ids.set(RequestIds(ours, callers[0] if callers else "", trace[1] if trace else ""))
    caller.set("-")
    return request_ids.get()


@receiver(request_finished)
def end_request(**signal: Any) -> None:
    """Write the request's line once its answer has been sent, so that the caller doesn't wait."""
    if ended := outcome.get():
        method, route, status, seconds = ended
        level = logging.ERROR if status == 500 else logging.INFO
        logger.log(level, "%s %s %d %.1fms %s", method, route, status, seconds * 1e3, caller.get())
    outcome.set(None)
    request_ids.set(NO_REQUEST)


class RedactingFormatter(logging.Formatter):
    """Libraries and exceptions quote what they were given, so their messages are left out."""

    def format(self, record: logging.LogRecord) -> str:
        when = clock.stamp(datetime.fromtimestamp(record.created, UTC))
        ids = request_ids.get()
        line = f"{when} {record.levelname} {ids.ours} {safe_message(record)}"
        if ids.callers:
            line += f" x_request_id={quote(ids.callers, safe='/:;=+@|,')}"
        if ids.trace:
            line += f" trace_id={ids.trace}"
        if record.exc_info and (error := record.exc_info[1]):
            return "\n".join([line, *trace(error)])
        return line


def safe_message(record: logging.LogRecord) -> str:
    match record.name.partition(".")[0]:
        case "longmemory":
            return record.getMessage()
        case "gunicorn":
            return QUOTES_A_REQUEST.sub(r"\1", record.getMessage())
    return f"{record.name} reports a problem at {record.filename}:{record.lineno}"


def trace(error: BaseException) -> Iterator[str]:
    if error.__cause__:
        yield from trace(error.__cause__)
    yield "".join(["Traceback:\n", *traceback.format_tb(error.__traceback__)]).rstrip()
    yield f"{type(error).__module__}.{type(error).__qualname__} {safe_cause(error)}".rstrip()


def safe_cause(error: BaseException) -> str:
    """What the system or the database says of a failure, where that quotes no data."""
    if isinstance(error, OperationalError):
        return getattr(error, "sqlite_errorname", "")
    return str(getattr(error, "strerror", None) or getattr(error, "sqlstate", None) or "")


def is_more_than_a_status(record: logging.LogRecord) -> bool:
    """Django reports each failed request, which our own line has done already."""
    return bool(record.exc_info)
