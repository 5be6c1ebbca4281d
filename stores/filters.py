from datetime import datetime
from typing import Any

import django_filters
from django.db.models import QuerySet
from rest_framework.request import Request

from longmemory.core import clock
from longmemory.core.errors import Invalid
from longmemory.core.http import fields
from longmemory.core.http.filters import FieldFilter
from stores.models import Store

BOUNDS = {"gt": "after", "gte": "at or after", "lt": "before", "lte": "at or before"}


def from_anthropic_sdk(request: Request) -> bool:
    return "HTTP_ANTHROPIC_VERSION" in request.META


class Time(fields.Text):
    def clean(self, text: str) -> datetime:
        try:
            if isinstance(moment := clock.parse(text), datetime):
                return moment
        except ValueError:
            pass
        raise Invalid("Must be an RFC 3339 time, such as 2026-07-08T20:00:00Z.")


class UtcTime(Time):
    def clean(self, text: str) -> datetime:
        moment = super().clean(text)
        if not text.endswith(("Z", "z", "+00:00")):
            raise Invalid("Must be a UTC time that ends in Z.")
        return moment


class AgeFilters(django_filters.FilterSet):
    """What the lists of stores and of versions share."""

    order = FieldFilter(
        reader=fields.Choice(["desc", "asc"]),
        method="in_order",
        help_text="`desc`, newest first (the default), or `asc`.",
    )

    @classmethod
    def get_filters(cls) -> Any:
        """Adds `created_at[gt]` and the like, which can't be attribute names."""
        return super().get_filters() | {
            f"created_at[{bound}]": FieldFilter(
                "created_at",
                bound,
                reader=UtcTime() if bound.endswith("e") else Time(),
                help_text=f"Only those made {words} this time.",
            )
            for bound, words in BOUNDS.items()
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.request and from_anthropic_sdk(self.request):  # It sends a time in its own zone.
            for bound in BOUNDS:
                declared = self.filters[f"created_at[{bound}]"]
                declared.extra = declared.extra | {"reader": Time()}

    def in_order(self, rows: QuerySet[Any], name: str, order: str) -> QuerySet[Any]:
        return rows.order_by("created_at", "id") if order == "asc" else rows


class ArchiveFilters(AgeFilters):
    include_archived = FieldFilter(
        reader=fields.Choice(["true", "false"]),
        method=lambda rows, name, value: rows,
        help_text="`true` lists archived ones too.",
    )

    def filter_queryset(self, rows: QuerySet[Any]) -> Any:
        if self.form.cleaned_data["include_archived"] != "true":
            rows = rows.filter(archived_at=None)
        return super().filter_queryset(rows)


class StoreFilters(ArchiveFilters):
    kind = FieldFilter(
        reader=fields.Choice(["shared", "own"]),
        method="of_kind",
        help_text="Only `shared` stores, or only owners' `own`.",
    )

    def of_kind(self, stores: QuerySet[Store], name: str, kind: str) -> QuerySet[Store]:
        return stores.filter(owner__isnull=kind == "shared")
