"""Request bodies: JSON whatever the content type, within limits of size and depth."""

import json
import math
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from typing import IO, Any

from django.http import HttpRequest, UnreadablePostError
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from longmemory.core.errors import Invalid, TooLarge

MB = 1024 * 1024
SMALL_BODY = 256 * 1024
MAX_DEPTH = 32
SURROGATE = re.compile("[\ud800-\udfff]")


class JsonUnlessUpload(BaseContentNegotiation):
    """`curl -d` calls its JSON a form, so only an upload's content type is believed."""

    def select_parser(self, request: Request, parsers: Iterable[BaseParser]) -> BaseParser:
        by_type = {parser.media_type: parser for parser in parsers}
        declared = request.content_type.partition(";")[0].strip().lower()
        return by_type.get(declared) or next(iter(by_type.values()))

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


class JsonParser(BaseParser):
    media_type = "application/json"

    def parse(
        self,
        stream: IO[bytes],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        return parse_json(stream.read())


def parse_json(body: bytes) -> Any:
    try:
        value = json.loads(body)
    except RecursionError:
        raise Invalid(f"The body is nested more than {MAX_DEPTH} levels deep.") from None
    except ValueError as error:
        raise Invalid(f"The body is not valid JSON: {error}") from None
    check_storable(value, ())
    return value


def check_storable(value: Any, path: tuple[str | int, ...]) -> None:
    """Refuse what JSON can say but UTF-8 or a database can't hold."""
    if isinstance(value, str):
        if not value.isascii() and SURROGATE.search(value):
            raise invalid_at(path, "Holds a lone surrogate (half of a Unicode character).")
    elif isinstance(value, dict | list):
        if len(path) >= MAX_DEPTH:
            raise invalid_at(path[:3], f"Nested more than {MAX_DEPTH} levels deep.")
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            check_storable(key, path)
            check_storable(item, (*path, key))
    elif isinstance(value, float):
        if not math.isfinite(value):
            raise invalid_at(path, "Not a finite number.")
    elif value is not None and not -(2**63) <= value < 2**64:
        raise invalid_at(path, "A whole number must fit in 64 bits.")


def invalid_at(path: Iterable[str | int], message: str) -> Invalid:
    return Invalid(f"{field_name(path) or 'body'}: {message}")


def field_name(path: Iterable[str | int]) -> str:
    """A place in a body as the caller would write it: `memories[2].text`."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step[:100]}" for step in path)
    return "".join(steps).removeprefix(".")


def receive_if_small(request: HttpRequest) -> bool:
    """Read a small body before its request takes a turn, so that a slow sender delays nobody."""
    if "HTTP_TRANSFER_ENCODING" in request.META:
        spool(request, SMALL_BODY)
        return body_size(request) <= SMALL_BODY
    try:
        return body_size(request) <= SMALL_BODY and len(request.body) <= SMALL_BODY
    except UnreadablePostError as error:
        raise Invalid("The body was cut short.") from error


def body_size(request: HttpRequest) -> int:
    declared = str(request.META.get("CONTENT_LENGTH") or 0)
    if not (declared.isascii() and declared.isdecimal()):
        raise Invalid("Content-Length must be a whole number.")
    return int(declared.lstrip("0")[:20] or 0)  # Twenty digits are past every limit.


def admit_body(request: HttpRequest, limit: int) -> None:
    """Refuse a body over the limit, and make a chunked one readable: Django sees it as empty."""
    if "HTTP_TRANSFER_ENCODING" in request.META:
        spool(request, limit)
    if body_size(request) > limit:
        raise TooLarge(f"The request body is larger than {limit // MB} MB.")


def spool(request: HttpRequest, limit: int) -> None:
    """Read a chunked body until it ends or passes the limit. A second call reads on."""
    fresh = tempfile.SpooledTemporaryFile(max_size=MB)  # noqa: SIM115 - lives as long as the request
    body = request.META.setdefault("longmemory.spool", fresh)
    body.seek(0, os.SEEK_END)
    try:
        while body.tell() <= limit and (chunk := request.META["wsgi.input"].read(64 * 1024)):
            body.write(chunk)
    except OSError as error:
        raise Invalid("The chunked body is malformed or was cut short.") from error
    request.META["CONTENT_LENGTH"] = str(body.tell())
    body.seek(0)
    request._stream = body
