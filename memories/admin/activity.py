"""What has changed lately, and who changed it."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Left

from longmemory.tenants.models import Tenant
from memories.models import Version
from stores.admin.authors import author_names
from stores.models import Store

FEW_STORES = 200
EXCERPT = 240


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
    ids = {each for v in full.values() for each in (v.created_by, v.redacted_by)}
    names = author_names(ids, {version.store.tenant_id for version in full.values()})
    for version in full.values():
        version.author, version.redactor = names[version.created_by], names[version.redacted_by]
    return [full[version.pk] for version in versions if version.pk in full]
