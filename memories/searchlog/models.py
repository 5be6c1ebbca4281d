import hashlib
from typing import Any

from django.db import models

from longmemory.core import columns
from longmemory.core.ids import IdKind
from longmemory.tenants.models import Tenant

SEARCH_ID = IdKind("search", "search")


def lock_key(tenant_id: int) -> str:
    """What a write to a tenant's log passes to `writing`. Take it after every other lock."""
    return f"search log:{tenant_id}"


def user_key(name: str | None) -> str:
    """Stands for a name, which must not outlast its user's erasure."""
    return hashlib.sha256(name.encode()).hexdigest()[:16] if name else ""


def text_key(text: str) -> str:
    """Stands for a text. It is too short to tell which, and a false match only costs an entry."""
    return hashlib.sha256(text.strip().encode()).hexdigest()[:8]


class LoggedSearch(models.Model):
    # It starts with the time of the search, so it also orders the log.
    public_id = columns.public_id(SEARCH_ID)
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+", db_index=False)
    user_key = models.TextField()
    created_at = columns.timestamp()
    request_id = models.TextField(db_index=True)  # The caller's, or else the server's.
    server_request_id = models.TextField(db_index=True)
    trace_id = models.TextField()
    api_key_id = models.TextField()
    last_erasure = models.BigIntegerField()  # The tenant's newest when the search began.
    keys = models.TextField()  # Ids of what it found and keys of its texts, between spaces.
    user_id = models.TextField(null=True)  # noqa: DJ001 - a search may name no user
    request = columns.JsonText(null=True)  # As it was sent. Null if it held a saved password.
    context = models.TextField()
    shown = columns.JsonText()  # The ids of what is in `context`.

    class Meta:
        indexes = [
            models.Index(fields=["tenant", "public_id"], name="searches_by_time"),
            models.Index(fields=["tenant", "user_key", "public_id"], name="searches_by_user"),
        ]

    @property
    def query(self) -> Any:
        return (self.request or {}).get("query")


class Erasure(models.Model):
    """Which searches an erasure removes. It holds no text.

    It is kept for a while after they have gone, for the searches that workers have yet to write.
    """

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+")
    user_key = models.TextField()  # Empty for every user's searches.
    keys = columns.JsonText(null=True)  # Null for all of that user's.
    scanned_to = models.TextField(default="")  # The id of the last search that was checked.
    done = models.BooleanField(default=False)
    created_at = columns.timestamp()
