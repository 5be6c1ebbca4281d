"""Taking searches out of the log: when what they found is erased, and when they are too old."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from longmemory.core import clock
from longmemory.core.db.scrubbing import request_scrub
from longmemory.core.db.transactions import writing
from longmemory.core.erasures import Erased
from longmemory.maintenance import deletion
from longmemory.maintenance.deletion import BATCH, Deletion, Steps
from longmemory.tenants.models import Tenant
from memories.searchlog.models import Erasure, LoggedSearch, lock_key, text_key, user_key
from stores.passwords import texts_in

ERASURES_KEPT = timedelta(minutes=10)
ANY_KEY = "*"


class Erasures:
    """Some of a tenant's erasures, to check searches against."""

    def __init__(self, erasures: Iterable[Erasure]) -> None:
        self.newest: dict[str, dict[str, int]] = defaultdict(dict)  # By user, and then by key.
        for erasure in sorted(erasures, key=lambda erasure: erasure.pk):
            keys = [ANY_KEY] if erasure.keys is None else erasure.keys
            self.newest[erasure.user_key].update(dict.fromkeys(keys, erasure.pk))

    def remove(self, search: Any) -> bool:
        """Only an erasure that came after the search began removes it."""
        return any(
            by_key.get(key, 0) > search.last_erasure
            for user in {"", search.user_key}
            if (by_key := self.newest.get(user))
            for key in (ANY_KEY, *search.keys.split())
        )


def record_erasure(erased: Erased) -> None:
    """One small write, however long the log. Housekeeping deletes the searches."""
    has_log = Q(search_log_days__gt=0) | Exists(oldest_first(erased.tenant_id))
    if not Tenant.with_erased.filter(has_log, pk=erased.tenant_id).exists():
        return
    texts = [text_key(text) for text in erased.texts if text]
    keys = None if erased.ids is None else [*{*erased.ids, *texts}]
    with writing(lock_key(erased.tenant_id)):  # So a tenant's erasures commit in order of id.
        user = user_key(erased.owner_name)
        Erasure.objects.create(tenant_id=erased.tenant_id, user_key=user, keys=keys)


def pending_deletions(**filters: int) -> list[Deletion]:
    pending = Erasure.objects.filter(done=False, **filters).values_list("tenant", "user_key")
    return [
        Deletion(lock_key(tenant_id), erasure_steps(tenant_id, user))
        for tenant_id, user in pending.distinct()
    ]


def erasure_steps(tenant_id: int, user: str) -> Steps:
    """One pass over the log serves all the erasures that were waiting when it began."""
    pending = Erasure.objects.filter(tenant=tenant_id, user_key=user, done=False).order_by("pk")
    searches = oldest_first(tenant_id).filter(**{"user_key": user} if user else {})
    columns = searches.values_list("public_id", "user_key", "last_erasure", "keys", named=True)
    while oldest := pending.first():
        together = list(pending.filter(scanned_to=oldest.scanned_to)[:BATCH])
        batch = list(columns.filter(public_id__gt=oldest.scanned_to)[: 5 * BATCH])
        removed = [search.public_id for search in filter(Erasures(together).remove, batch)]
        LoggedSearch.objects.filter(public_id__in=removed).delete()
        progress = {"scanned_to": batch[-1].public_id} if batch else {"done": True}
        Erasure.objects.filter(pk__in=[erasure.pk for erasure in together]).update(**progress)
        yield


def erase_containing(*, tenant_id: int, text: str) -> int:
    """Delete the searches whose request or context holds the text, and count them."""
    wanted, count, after = composed(text), 0, ""
    rows = oldest_first(tenant_id).values_list("public_id", "request", "context")
    while batch := list(rows.filter(public_id__gt=after)[:BATCH]):
        after = batch[-1][0]
        if found := [
            public_id
            for public_id, *data in batch
            if any(wanted in composed(each) for each in texts_in(data))
        ]:
            with writing():
                request_scrub()
                count += LoggedSearch.objects.filter(public_id__in=found).delete()[0]
    return count


def composed(text: str) -> str:
    """With white space collapsed too, as it is in a context."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def prune_search_log() -> None:
    deletion.finish(expired_searches)
    spent = Erasure.objects.filter(done=True, created_at__lt=clock.now() - ERASURES_KEPT)
    if spent.exists():
        with writing():
            spent.delete()


def expired_searches() -> list[Deletion]:
    tenants = Tenant.objects.filter(Exists(LoggedSearch.objects.filter(tenant=OuterRef("pk"))))
    # An hour late, so that a busy log is deleted from, and the file scrubbed, once an hour.
    return [
        Deletion(lock_key(tenant.pk), expiry_steps(tenant))
        for tenant in tenants
        if expired(tenant, grace=timedelta(hours=1 if tenant.search_log_days else 0))
    ]


def expiry_steps(tenant: Tenant) -> Steps:
    while batch := expired(tenant):
        LoggedSearch.objects.filter(pk__in=batch).delete()
        yield


def expired(tenant: Tenant, grace: timedelta = timedelta()) -> list[int]:
    cutoff = clock.now() - timedelta(days=tenant.search_log_days) - grace
    oldest = oldest_first(tenant.pk).values_list("pk", "created_at")[:BATCH]
    return [pk for pk, created_at in oldest if created_at <= cutoff]


def oldest_first(tenant_id: int) -> QuerySet[LoggedSearch]:
    return LoggedSearch.objects.filter(tenant=tenant_id).order_by("public_id")
