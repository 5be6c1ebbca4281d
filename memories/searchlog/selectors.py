from datetime import timedelta

from django.db.models import QuerySet

from longmemory.core import clock, lanes
from longmemory.maintenance import deletion
from longmemory.tenants.models import Tenant
from memories.searchlog.erasing import oldest_first, pending_deletions
from memories.searchlog.models import LoggedSearch, user_key
from memories.searchlog.recording import write_search_log


def logged_searches(tenant_id: int, user_id: str | None = None) -> QuerySet[LoggedSearch]:
    """A tenant's or a user's searches, newest first, once what was erased has been deleted."""
    lanes.leave_reads_for(lanes.WRITES)
    write_search_log()
    deletion.finish(lambda: pending_deletions(tenant=tenant_id))
    days = Tenant.objects.filter(pk=tenant_id).values_list("search_log_days", flat=True).first()
    searches = oldest_first(tenant_id).order_by("-public_id")
    if not days:
        return searches.none()
    recent = searches.filter(created_at__gt=clock.now() - timedelta(days=days))
    return recent.filter(user_key=user_key(user_id)) if user_id else recent
