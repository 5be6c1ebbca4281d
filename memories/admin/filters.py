from typing import Any

import django_filters
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from longmemory.console.access import actor_id, tenants_of, visible
from longmemory.console.forms import DateInput
from longmemory.console.lookups import containing
from longmemory.tenants.models import ApiKey
from memories.models import Operation, Version
from stores.admin.authors import BUILT_IN
from stores.models import Store, Task


class ChangeFilter(django_filters.FilterSet):
    path = django_filters.CharFilter(label="Note's path", method="by_path")
    place = django_filters.CharFilter(label="User or store", method="by_place")
    author = django_filters.CharFilter(label="Person, key or worker", method="by_author")
    operation = django_filters.ChoiceFilter(label="Change", choices=Operation, empty_label="Any")
    since = django_filters.DateFilter(
        "created_at", "date__gte", label="From (UTC)", widget=DateInput
    )
    until = django_filters.DateFilter("created_at", "date__lte", label="To (UTC)", widget=DateInput)

    def by_path(self, versions: QuerySet[Version], name: str, text: str) -> Any:
        return versions.filter(containing("path", text))

    def by_place(self, versions: QuerySet[Version], name: str, text: str) -> Any:
        stores = visible(self.request, Store).filter(containing("name", text))
        return versions.filter(store__in=stores)

    def by_author(self, versions: QuerySet[Version], name: str, text: str) -> Any:
        named = containing("name", text)
        keys = ApiKey.with_revoked.filter(named, tenant__in=tenants_of(self.request))
        tasks = visible(self.request, Task, "owner__tenant").filter(containing("owner__name", text))
        people = BUILT_IN | {actor_id(member): member.username for member in User.objects.all()}
        ids = [each for each, person in people.items() if text.casefold() in person.casefold()]
        return versions.filter(
            Q(created_by__in=[text, *ids])
            | Q(created_by__in=keys.values("public_id"))
            | Q(created_by__in=tasks.values("public_id"))
        )
