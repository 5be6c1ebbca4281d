from typing import Any

import django_filters
from django.db.models import QuerySet

from longmemory.core.errors import Invalid
from longmemory.core.http import fields
from longmemory.core.http.filters import FieldFilter
from memories.dreams.models import Dream, Finding
from stores.filters import ArchiveFilters


class DreamFilters(ArchiveFilters):
    statuses = FieldFilter(
        reader=fields.Text(),
        method=lambda dreams, name, value: dreams,
        help_text="Only those with this status. Repeat it for several; `statuses[]` is the same.",
    )

    def filter_queryset(self, dreams: QuerySet[Dream]) -> Any:
        wanted = {*self.data.getlist("statuses"), *self.data.getlist("statuses[]")}
        if not wanted.issubset(Dream.Status.values):
            raise Invalid(f"Must be one of {', '.join(Dream.Status.values)}.", field="statuses")
        return super().filter_queryset(dreams.filter(status__in=wanted) if wanted else dreams)


class FindingFilters(django_filters.FilterSet):
    kind = FieldFilter(reader=fields.Choice(Finding.Kind.values), help_text="Only of this kind.")
    status = FieldFilter(reader=fields.Choice(Finding.Status.values), help_text="Such as `open`.")
