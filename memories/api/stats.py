from django.db.models import Sum

from documents.models import Document
from longmemory.tenants.models import Owner
from memories.models import Note, Version
from preferences.events.models import Event
from preferences.models import Assertion, Person
from stores.models import Store, Task


def tenant_counts(tenant_id: int) -> dict[str, int]:
    stores = Store.objects.filter(tenant=tenant_id)
    documents = Document.objects.filter(collection__tenant=tenant_id)
    preferences = Assertion.objects.filter(person__owner__tenant=tenant_id, ended_at=None)
    return {
        "users": Owner.objects.filter(tenant=tenant_id).count(),
        "memories": stores.aggregate(total=Sum("note_count", default=0))["total"],
        "memory_stores": stores.count(),
        "people": Person.objects.filter(owner__tenant=tenant_id).count(),
        "preferences": preferences.count(),
        "events": Event.objects.filter(owner__tenant=tenant_id).count(),
        "documents": documents.count(),
        "passages": documents.aggregate(total=Sum("passage_count", default=0))["total"],
    }


def owner_counts(owner: Owner | None) -> dict[str, int]:
    owners = [owner] if owner else []
    return {
        "memories": Note.objects.filter(store__owner__in=owners).count(),
        "versions": Version.objects.filter(store__owner__in=owners).count(),
        "people": Person.objects.filter(owner__in=owners).count(),
        "preferences": Assertion.objects.filter(person__owner__in=owners, ended_at=None).count(),
        "events": Event.objects.filter(owner__in=owners).count(),
        "documents": Document.objects.filter(collection__owner__in=owners).count(),
        "tasks": Task.objects.filter(owner__in=owners).count(),
    }
