"""Query parameters read by the same fields, and so the same rules, as bodies."""

from typing import Any

import django_filters
from django import forms
from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from longmemory.core import clock
from longmemory.core.http import fields


class Parameter(forms.Field):
    def __init__(self, *, reader: serializers.Field, **options: Any) -> None:
        super().__init__(**options)
        self.reader = reader

    def to_python(self, value: str | None) -> Any:
        try:
            return None if value is None else self.reader.run_validation(value)
        except serializers.ValidationError as error:
            raise forms.ValidationError([str(message) for message in error.detail]) from None


@extend_schema_field(OpenApiTypes.STR)
class FieldFilter(django_filters.Filter):
    """`FieldFilter(reader=fields.Text())`: filters by what that serializer field reads."""

    field_class = Parameter


class MomentFilter(FieldFilter):
    """A time, or a date in the zone of the filter set's `timezone`."""

    def __init__(self, field_name: str, lookup_expr: str, **options: Any) -> None:
        super().__init__(field_name, lookup_expr, reader=fields.Moment(), **options)

    def filter(self, queryset: QuerySet[Any], value: clock.Moment | None) -> Any:
        zone = self.parent.form.cleaned_data.get("timezone")
        return super().filter(queryset, value and clock.start_of(value, zone))


class PeriodFilters(django_filters.FilterSet):
    since = MomentFilter("occurred_at", "gte", help_text="Only from this time or date on.")
    before = MomentFilter("occurred_at", "lt", help_text="Only before this time or date.")
    timezone = FieldFilter(
        reader=fields.Zone(),
        method=lambda queryset, name, value: queryset,
        help_text="The zone of a date in `since` or `before`.",
    )
