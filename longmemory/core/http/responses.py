"""JSON answers, and the two shapes of an error."""

import logging
import re
import sys
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import orjson
from django.core.exceptions import SuspiciousOperation
from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse, UnreadablePostError
from django.views.defaults import server_error
from rest_framework import exceptions
from rest_framework.renderers import BaseRenderer

from longmemory.core.errors import Conflict, DomainError, Invalid, NotFound, WrongMethod
from longmemory.core.faults import lost_its_parent, storage_fault
from longmemory.core.http.bodies import field_name

logger = logging.getLogger("longmemory")

STORE_ROUTE = re.compile(r"/api/v1/|/v1/(memory_stores|dreams)(/|$)")
FAULTS_NAMED = 5


class JsonRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        return b"" if data is None else orjson.dumps(data)


def as_domain_error(exception: Exception) -> DomainError:
    match exception:
        case DomainError():
            return exception
        case exceptions.ValidationError():
            return Invalid(describe(exception.detail))
        case exceptions.MethodNotAllowed():
            return WrongMethod(str(exception.detail))
        case exceptions.ParseError() | SuspiciousOperation() | UnreadablePostError():
            return Invalid(f"The request can't be read: {exception}")
        case Http404():
            return NotFound("Not found.")
    if lost_its_parent(exception):
        return Conflict("What this request writes to was erased while it ran.")
    if fault := storage_fault(exception):
        logger.error(fault.message)
        if not connection.in_atomic_block:
            connection.close()  # The next request opens the files afresh, as they then are.
        return fault
    logger.error("A request failed", exc_info=exception)
    return DomainError("The server failed. Its log has the cause under this request's id.")


def failed_page(request: HttpRequest) -> HttpResponse:
    """The console's answer to an exception, which names a fault of storage as the API does."""
    if fault := storage_fault(sys.exception() or Exception()):
        return HttpResponse(fault.message, "text/plain", fault.status)
    return server_error(request)


def describe(detail: Any) -> str:
    """DRF's nested errors as one line that names each field."""
    return " ".join(islice(faults(detail, ()), FAULTS_NAMED))


def faults(detail: Any, path: tuple[str | int, ...]) -> Iterator[str]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from faults(
                inner, path if key in ("non_field_errors", "__all__") else (*path, key)
            )
    elif isinstance(detail, list):
        for index, inner in enumerate(detail):
            yield from faults(inner, path if isinstance(inner, str) else (*path, index))
    else:
        yield f"{field_name(path)}: {detail}" if path else str(detail)


def error_response(path: str, error: DomainError) -> HttpResponse:
    body: dict[str, Any]
    if STORE_ROUTE.match(path):
        code = {"error_code": error.code}
        inner = {"type": error.type, "message": str(error), **code, "details": code}
        body = {"type": "error", "error": inner | error.extra}
    else:
        body = {"error": {"code": error.code, "message": str(error)} | error.extra}
    response = HttpResponse(
        orjson.dumps(body), "application/json", error.status, headers=error.headers
    )
    if error.status in (409, 501):
        response["x-should-retry"] = "false"  # Anthropic's SDK would try twice more.
    if error.status == 503:
        response.setdefault("Retry-After", "1")
    return response
