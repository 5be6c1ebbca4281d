"""Logs that name a request by its id and route, and hold no user's text and no key."""

import logging
import re
import traceback
from collections.abc import Iterator
from contextvars import ContextVar
from datetime import UTC, datetime
from sqlite3 import OperationalError

from longmemory.core import clock

request_id = ContextVar("request_id", default="-")
caller = ContextVar("caller", default="-")  # The id of the request's key, never the key.

QUOTES_A_REQUEST = re.compile(r"(Invalid request|Error handling request).*", re.DOTALL)


class RedactingFormatter(logging.Formatter):
    """Libraries and exceptions quote what they were given, so their messages are left out."""

    def format(self, record: logging.LogRecord) -> str:
        when = clock.stamp(datetime.fromtimestamp(record.created, UTC))
        line = f"{when} {record.levelname} {request_id.get()} {safe_message(record)}"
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
