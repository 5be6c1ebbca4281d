"""The list of users, and what the tabs of a user's page share."""

from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from documents.models import Document
from longmemory.console.access import acting, visible
from longmemory.console.lists import ConsoleList, count_of, link
from longmemory.console.templatetags.console import thousands, when
from longmemory.console.views import Link, confirm_each, counted, render, url
from longmemory.tenants.models import Owner
from memories.api.erase import erase_owner
from memories.api.portability import export_owner
from memories.api.stats import owner_counts
from memories.models import Version
from preferences.events.models import Event

USERS = Link("Users", "/admin/users/")


def erase_users(request: HttpRequest, owners: QuerySet[Owner]) -> HttpResponse:
    return confirm_each(
        request,
        owners,
        lambda owner: erase_owner(actor=acting(request, owner.tenant_id), name=owner.name),
        inventory,
        title="Erase for good?",
        about="All of this is erased, history included. Export first to keep a copy.",
        button="Erase",
        crumbs=[USERS],
        back=USERS.url,
        done="Erased.",
    )


def inventory(owner: Owner) -> str:
    singular = {"memories": "memory", "people": "person"}
    counts = owner_counts(owner).items()
    parts = (counted(number, singular.get(kind, kind[:-1]), kind) for kind, number in counts)
    return f"{owner.name}, of {owner.tenant.name}\n{', '.join(parts)}"


@admin.register(Owner)
class UserList(ConsoleList):
    title, noun = USERS.text, "user"
    about = "The people and workers that your app remembers. One appears with its first memory."
    add = ("Add a user", "add_user")
    list_display = ["user", "tenant", "memories", "last_change", "created"]
    list_select_related = ["tenant", "store"]
    search_fields = ["name"]
    ordering = ["tenant_id", "name"]
    actions = ["erase"]

    def get_queryset(self, request: HttpRequest) -> Any:
        times = Version.objects.filter(store=OuterRef("store")).order_by("-created_at")
        latest = Subquery(times.values("created_at")[:1])
        return super().get_queryset(request).annotate(changed_at=latest)

    @admin.display(ordering="name")
    def user(self, owner: Owner) -> str:
        return link(owner.name, url("user", owner.pk))

    @admin.display(ordering="store__note_count")
    def memories(self, owner: Owner) -> str:
        return thousands(owner.store.note_count if hasattr(owner, "store") else 0)

    def last_change(self, owner: Any) -> str:
        return when(owner.changed_at)

    @admin.action(description="Erase selected users")
    def erase(self, request: HttpRequest, owners: QuerySet[Owner]) -> HttpResponse:
        return erase_users(request, owners)


def get_owner(request: HttpRequest, pk: int) -> Owner:
    return get_object_or_404(visible(request, Owner).select_related("tenant", "store"), pk=pk)


def crumbs(owner: Owner) -> list[Link]:
    return [USERS, Link(owner.name, url("user", owner.pk))]


def render_tab(request: HttpRequest, owner: Owner, tab: str, **context: Any) -> HttpResponse:
    counts = Owner.objects.values(
        event_count=count_of(Event, "owner"), document_count=count_of(Document, "collection__owner")
    ).get(pk=owner.pk)
    shared = {"title": owner.name, "crumbs": [USERS], "owner": owner, "tab": tab, **counts}
    return render(request, f"user/{tab}", **shared, **context)


def export(request: HttpRequest, pk: int) -> FileResponse:
    owner = get_owner(request, pk)
    file = export_owner(actor=acting(request, owner.tenant_id), name=owner.name)
    return FileResponse(file, as_attachment=True, filename=f"{owner.name}.json")


def erase(request: HttpRequest, pk: int) -> HttpResponse:
    return erase_users(request, Owner.objects.filter(pk=get_owner(request, pk).pk))
