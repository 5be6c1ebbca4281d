"""What has changed lately, and who changed it, at a cost that doesn't grow with history."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Count, Exists, Max, OuterRef, QuerySet, Sum, TextField
from django.db.models.functions import Cast, Left

from longmemory.console.access import actor_id
from longmemory.console.models import Tally
from longmemory.core.db.transactions import writing
from longmemory.tenants.actors import LOCAL_KEY_ID, OPERATOR_ID
from longmemory.tenants.models import ApiKey, Tenant
from memories.models import Operation, Version
from stores.models import Store

DAYS = 30
FEW_STORES = 200
EXCERPT = 240


class Day(NamedTuple):
    date: date
    counts: dict[str, int]

    @property
    def total(self) -> int:
        return sum(self.counts.values())


def daily_changes(tenants: QuerySet[Tenant], today: date) -> list[Day]:
    catch_up()
    days = [today - timedelta(days=ago) for ago in reversed(range(DAYS))]
    tallies = Tally.objects.filter(tenant__in=tenants, day__gte=days[0])
    sums = tallies.values_list("day", "operation").annotate(Sum("count"))
    counts = {(day, operation): count for day, operation, count in sums}
    return [Day(day, {op: counts.get((day, op), 0) for op in Operation.values}) for day in days]


def catch_up() -> None:
    """Tally the versions written since the last visit. They are counted before the lock."""
    if not (fresh := tally_after(seen := last_tallied())):
        return
    with writing("tallies"):
        tenants = Tenant.objects.in_bulk({tally.tenant_id for tally in fresh})  # Not erased since.
        if tenants and last_tallied() == seen:
            add_up([tally for tally in fresh if tally.tenant_id in tenants])


def last_tallied() -> int:
    return Tally.objects.aggregate(last=Max("last_version"))["last"] or 0


def tally_after(version_id: int) -> list[Tally]:
    day = Left(Cast("created_at", TextField()), 10)  # On SQLite, TruncDate calls Python per row.
    newer = Version.objects.filter(pk__gt=version_id).annotate(day=day)
    groups = newer.values_list("store__tenant", "day", "operation").annotate(Count("pk"), Max("pk"))
    return [
        Tally(
            tenant_id=tenant,
            day=date.fromisoformat(day),
            operation=kind,
            count=n,
            last_version=last,
        )
        for tenant, day, kind, n, last in groups
    ]


def add_up(fresh: list[Tally]) -> None:
    known = Tally.objects.filter(day__gte=min(tally.day for tally in fresh))
    before = {(tally.tenant_id, tally.day, tally.operation): tally.count for tally in known}
    for tally in fresh:
        tally.count += before.get((tally.tenant_id, tally.day, tally.operation), 0)
    Tally.objects.bulk_create(
        fresh,
        update_conflicts=True,
        unique_fields=["tenant", "day", "operation"],
        update_fields=["count", "last_version"],
    )


def latest_versions(tenants: QuerySet[Tenant]) -> QuerySet[Version]:
    """Newest first. With a few stores we seek each; with many we read history from its end."""
    stores = Store.objects.filter(tenant__in=tenants)
    few = list(stores.values_list("pk", flat=True)[: FEW_STORES + 1])
    if len(few) <= FEW_STORES:
        return Version.objects.filter(store__in=few).order_by("-id")
    return Version.objects.filter(Exists(stores.filter(pk=OuterRef("store")))).order_by("-id")


def described(versions: Sequence[Version]) -> list[Version]:
    """A page of versions, read again with their stores, authors and the start of their text."""
    rows = Version.objects.select_related("store__tenant").defer("content")
    full: dict[int, Any] = rows.annotate(excerpt=Left("content", EXCERPT)).in_bulk(
        [version.pk for version in versions]
    )
    names = author_names(list(full.values()))
    for version in full.values():
        version.author = author(version.created_by, names)
        version.redactor = author(version.redacted_by, names)
    return [full[version.pk] for version in versions if version.pk in full]


def author_names(versions: list[Version]) -> dict[str, str]:
    keys = ApiKey.objects.filter(
        public_id__in={version.created_by for version in versions},
        tenant__in={version.store.tenant_id for version in versions},
    )
    return {
        "": "The server",
        OPERATOR_ID: "Operator",
        LOCAL_KEY_ID: "Local API",
        **{actor_id(member): member.username for member in User.objects.all()},
        **{key.public_id: f"Key “{key.name}”" for key in keys if key.name},
    }


def author(identifier: str, names: dict[str, str]) -> str:
    kind = {"apikey": "Key", "task": "Task"}.get(identifier.partition("_")[0], "Person")
    return names.get(identifier) or f"{kind} …{identifier[-6:]}"
