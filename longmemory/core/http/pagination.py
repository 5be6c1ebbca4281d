"""Lists paged by key, so that the last page costs what the first does and none skips a row."""

from datetime import datetime
from typing import Any

from django.core import signing
from django.db.models import Q, QuerySet
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.core.errors import Invalid


class KeysetPagination(BasePagination):
    """Pages a queryset by its ordering: one unique field, or any field and then a unique one."""

    default_limit = 20
    max_limit = 100
    next_page: str | None = None

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        ordering = list(queryset.query.order_by)
        limit = self.get_limit(request)
        if cursor := read_cursor(request):
            queryset = after(queryset, ordering, cursor)
        rows = list(queryset[: limit + 1])
        if len(rows) > limit:
            last = [getattr(rows[limit - 1], field.lstrip("-")) for field in ordering]
            values = [v.isoformat() if isinstance(v, datetime) else v for v in last]
            self.next_page = write_cursor(request, [ordering[0].startswith("-"), *values])
        return rows[:limit]

    def get_limit(self, request: Request) -> int:
        return read_limit(request, self.default_limit, self.max_limit)

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"data": data, "next_page": self.next_page})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        return {
            "type": "object",
            "required": ["data", "next_page"],
            "properties": {"data": schema, "next_page": {"type": ["string", "null"]}},
        }

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        limit = {"type": "integer", "minimum": 1, "maximum": self.max_limit}
        return [
            {"name": "limit", "in": "query", "schema": limit, "description": "How many to answer."},
            {
                "name": "page",
                "in": "query",
                "schema": {"type": "string"},
                "description": "The `next_page` of the answer before.",
            },
        ]


def after(queryset: QuerySet[Any], ordering: list[str], cursor: list[Any]) -> QuerySet[Any]:
    descending, *values = cursor
    if descending != ordering[0].startswith("-"):
        raise Invalid(
            "That cursor was made with another order. "
            "Use the same one, or read the first page again."
        )
    past = "lt" if descending else "gt"
    beyond = Q()
    for field, value in zip(ordering, values, strict=True):
        beyond |= Q(**{f"{field.lstrip('-')}__{past}": value})
    # The plain bound is what lets the database seek in an index.
    return queryset.filter(beyond, **{f"{ordering[0].lstrip('-')}__{past}e": values[0]})


def read_limit(request: Request, default: int, highest: int) -> int:
    text = request.query_params.get("limit", str(default))
    if not (text.isascii() and text.isdecimal() and len(text) < 10 and 1 <= int(text) <= highest):
        raise Invalid(f"Must be a whole number from 1 to {highest:,}.", field="limit")
    return int(text)


def signer(request: Request) -> signing.Signer:
    """Signs with the list's address, so that a cursor fits only the list that gave it."""
    return signing.Signer(salt=request.path.removeprefix("/api"), sep="~")


def write_cursor(request: Request, position: Any) -> str:
    return signer(request).sign_object(position)


def read_cursor(request: Request) -> Any:
    if not (page := request.query_params.get("page")):
        return None
    try:
        return signer(request).unsign_object(page)
    except signing.BadSignature:
        raise Invalid("That cursor is not valid.") from None
