"""The list of stores, and what is done to a store as a whole."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404

from longmemory.console.access import acting, visible
from longmemory.console.forms import EditForm, Prose, as_request, checked
from longmemory.console.options import ServiceAdmin, TenantFilter, at_most
from longmemory.console.owners import owner_crumbs
from longmemory.console.templatetags.console import chip
from longmemory.console.views import Link, confirm, counted, render, route, url
from stores import services
from stores.models import Store
from stores.serializers import NewStore, StoreChange

STORES = Link("Stores", "/admin/stores/")


class StoreForm(EditForm, forms.ModelForm):
    name = forms.CharField()
    description = Prose(rows=3, required=False, help_text="Workers read this in their prompt.")


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("live", "Live"), ("archived", "Archived")]

    def queryset(self, request: HttpRequest, stores: QuerySet[Any]) -> QuerySet[Any]:
        return stores.filter(archived_at__isnull=self.value() == "live") if self.value() else stores


@admin.register(Store)
class StoreAdmin(ServiceAdmin):
    prefix, noun = "stores/", "store"
    about = "Folders of notes that workers share. A user's own store is on that user's page."
    change_route = "<int:object_id>/edit/"
    form = StoreForm
    list_display = ["label", "tenant", "note_count", "state", "created"]
    list_filter = [StateFilter, TenantFilter]
    search_fields = ["name", "public_id"]
    ordering = ["-created_at", "-id"]
    actions = ["archive"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Store]:
        return visible(request, Store).filter(owner=None)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["name", "description"] if obj else ["tenant", "name", "description"]

    def state(self, store: Store) -> str:
        return chip("Archived") if store.archived_at else chip("Live", "good")

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        actor = acting(request, form.instance.tenant_id)
        if change:
            services.change_store(actor=actor, store=obj, **checked(StoreChange, form.changes()))
        else:
            given = checked(NewStore, as_request(form.cleaned_data))
            form.instance = services.create_store(actor=actor, **given)

    def response_add(self, request: HttpRequest, obj: Any, *args: Any) -> HttpResponse:
        return HttpResponseRedirect(url("store", obj.pk))

    def describe_deletion(self, request: HttpRequest, row: Store) -> tuple[str, dict[str, int]]:
        counts = {"notes": row.note_count, "versions": row.versions.count()}
        return "Its notes and history are gone for good, and it leaves every task.", counts

    def delete_model(self, request: HttpRequest, obj: Store) -> None:
        services.delete_store(actor=acting(request, obj.tenant_id), store=obj)

    @admin.action(description="Archive selected stores")
    def archive(self, request: HttpRequest, stores: QuerySet[Store]) -> HttpResponse:
        return confirm_archiving(request, at_most(stores), request.get_full_path())


def confirm_archiving(request: HttpRequest, stores: list[Store], back: str) -> HttpResponse:
    return confirm(
        request,
        lambda: [
            services.archive_store(actor=acting(request, s.tenant_id), store=s) for s in stores
        ],
        title="Archive for good?",
        about="An archived store can only be read, even by tasks, and is detached from workers.",
        affected=[f"{s.name}: {counted(s.attachments.count(), 'worker')}" for s in stores],
        selected=stores,
        button="Archive",
        crumbs=[STORES],
        back=back,
        done="Archived.",
    )


@route("stores/<int:pk>/archive/", "archive_store")
def archive(request: HttpRequest, pk: int) -> HttpResponse:
    return confirm_archiving(request, [get_store(request, pk)], url("store", pk))


def get_store(request: HttpRequest, pk: int) -> Store:
    return get_object_or_404(visible(request, Store).select_related("tenant", "owner"), pk=pk)


def crumbs(store: Store) -> list[Link]:
    if store.owner:
        return owner_crumbs(store.owner)
    return [STORES, Link(store.name, url("store", store.pk))]


def render_in(request: HttpRequest, store: Store, template: str, **context: Any) -> HttpResponse:
    shared = {"title": "Notes" if store.owner else store.name, "store": store, "tab": template}
    trail = crumbs(store) if store.owner else [STORES]
    return render(request, f"store/{template}", crumbs=trail, **shared, **context)
