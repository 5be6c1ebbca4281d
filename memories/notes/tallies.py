"""How many versions were written each day, at a cost that doesn't grow with history."""

from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from django.db.models import Count, Max, QuerySet, Sum, TextField
from django.db.models.functions import Cast, Left

from longmemory.console.models import Tally
from longmemory.core.db.transactions import writing
from longmemory.tenants.models import Tenant
from memories.models import Operation, Version
from stores.models import Store

DAYS = 30


class Day(NamedTuple):
    date: date
    counts: dict[str, int]

    @property
    def total(self) -> int:
        return sum(self.counts.values())


def daily_changes(tenants: QuerySet[Tenant], today: date) -> list[Day]:
    days = [today - timedelta(days=ago) for ago in reversed(range(DAYS))]
    catch_up(days[0])
    tallies = Tally.objects.filter(tenant__in=tenants, day__gte=days[0])
    sums = tallies.values_list("day", "operation").annotate(Sum("count"))
    counts = {(day, operation): count for day, operation, count in sums}
    return [Day(day, {op: counts.get((day, op), 0) for op in Operation.values}) for day in days]


def catch_up(first_day: date) -> None:
    """Tally the versions written since the last visit, or all again if a store was erased since."""
    stores = Store.objects.filter(tenant__in=Tenant.objects.all())
    latest = Tally.objects.order_by("last_version").last()
    seen = latest.last_version if latest else 0
    is_stale = latest and stores.filter(pk__lte=latest.last_store).count() != latest.stores
    now = stores.aggregate(last_store=Max("pk", default=0), stores=Count("pk"))
    fresh = tally_after(0 if is_stale else seen, first_day, now)  # Slow, so before the lock.
    if not (fresh or is_stale):
        return
    with writing("tallies"):
        if last_tallied() == seen:
            if is_stale:
                Tally.objects.all().delete()
            tenants = Tenant.objects.in_bulk({tally.tenant_id for tally in fresh})
            add_up([tally for tally in fresh if tally.tenant_id in tenants], first_day)


def last_tallied() -> int:
    return Tally.objects.aggregate(last=Max("last_version"))["last"] or 0


def tally_after(version_id: int, first_day: date, stores: dict[str, int]) -> list[Tally]:
    day = Left(Cast("created_at", TextField()), 10)  # On SQLite, TruncDate calls Python per row.
    start = datetime.combine(first_day, time.min, UTC)
    newer = Version.objects.filter(pk__gt=version_id, created_at__gte=start).annotate(day=day)
    groups = newer.values_list("store__tenant", "day", "operation").annotate(Count("pk"), Max("pk"))
    return [
        Tally(
            tenant_id=tenant,
            day=date.fromisoformat(day),
            operation=kind,
            count=n,
            last_version=last,
            **stores,
        )
        for tenant, day, kind, n, last in groups
    ]


def add_up(fresh: list[Tally], first_day: date) -> None:
    known = Tally.objects.filter(day__gte=first_day)
    before = {(tally.tenant_id, tally.day, tally.operation): tally.count for tally in known}
    for tally in fresh:
        tally.count += before.get((tally.tenant_id, tally.day, tally.operation), 0)
    Tally.objects.bulk_create(
        fresh,
        update_conflicts=True,
        unique_fields=["tenant", "day", "operation"],
        update_fields=["count", "last_version", "last_store", "stores"],
    )
