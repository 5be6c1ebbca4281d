"""The list of stores, and what is done to a store as a whole."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404

from longmemory.console.access import acting, visible
from longmemory.console.forms import InTenant, Prose, as_request
from longmemory.console.lists import ConsoleList, TenantFilter, link
from longmemory.console.pages.users import USERS
from longmemory.console.templatetags.console import chip, thousands
from longmemory.console.views import Link, bind, confirm_each, counted, dialog, url
from longmemory.core.http.serializers import validated
from stores import services
from stores.models import Store
from stores.serializers import NewStore, StoreChange

STORES = Link("Stores", "/admin/stores/")


class StoreForm(forms.Form):
    name = forms.CharField()
    description = Prose(rows=3, required=False, help_text="Workers read this in their prompt.")


class NewStoreForm(InTenant, StoreForm):
    pass


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("live", "Live"), ("archived", "Archived")]

    def queryset(self, request: HttpRequest, stores: QuerySet[Any]) -> QuerySet[Any]:
        return stores.filter(archived_at__isnull=self.value() == "live") if self.value() else stores


def archive_stores(request: HttpRequest, stores: QuerySet[Store]) -> HttpResponse:
    return confirm_each(
        request,
        stores,
        lambda store: services.archive_store(actor=acting(request, store.tenant_id), store=store),
        lambda store: f"{store.name}: attached to {counted(store.attachments.count(), 'worker')}",
        title="Archive for good?",
        about="An archived store can only be read, and is detached from its workers.",
        button="Archive",
        crumbs=[STORES],
        back=STORES.url,
        done="Archived.",
    )


def delete_stores(request: HttpRequest, stores: QuerySet[Store]) -> HttpResponse:
    return confirm_each(
        request,
        stores,
        lambda store: services.delete_store(actor=acting(request, store.tenant_id), store=store),
        lambda store: (
            f"{store.name}: {counted(store.note_count, 'note')}, "
            f"{counted(store.versions.count(), 'version')}"
        ),
        title="Delete for good?",
        about="A deleted store takes its notes and history with it, and leaves every task.",
        button="Delete",
        crumbs=[STORES],
        back=STORES.url,
        done="Deleted.",
    )


@admin.register(Store)
class StoreList(ConsoleList):
    title, noun = STORES.text, "store"
    about = "Folders of notes that workers share. A user's own store is on that user's page."
    add = ("Add a store", "add_store")
    list_display = ["store", "tenant", "notes", "state", "created"]
    list_filter = [StateFilter, TenantFilter]
    search_fields = ["name", "public_id"]
    ordering = ["-created_at", "-id"]
    actions = ["archive", "delete"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Store]:
        return shared_stores(request)

    @admin.display(ordering="name")
    def store(self, store: Store) -> str:
        return link(store.name, url("store", store.pk))

    @admin.display(ordering="note_count")
    def notes(self, store: Store) -> str:
        return thousands(store.note_count)

    def state(self, store: Store) -> str:
        return chip("Archived") if store.archived_at else chip("Live", "good")

    @admin.action(description="Archive selected stores")
    def archive(self, request: HttpRequest, stores: QuerySet[Store]) -> HttpResponse:
        return archive_stores(request, stores)

    @admin.action(description="Delete selected stores")
    def delete(self, request: HttpRequest, stores: QuerySet[Store]) -> HttpResponse:
        return delete_stores(request, stores)


def shared_stores(request: HttpRequest) -> QuerySet[Store]:
    return visible(request, Store).filter(owner=None)


def get_store(request: HttpRequest, pk: int) -> Store:
    return get_object_or_404(visible(request, Store).select_related("tenant", "owner"), pk=pk)


def crumbs(store: Store) -> list[Link]:
    if store.owner:
        return [USERS, Link(store.owner.name, url("user", store.owner.pk))]
    return [STORES, Link(store.name, url("store", store.pk))]


def add(request: HttpRequest) -> HttpResponse:
    def perform(data: dict[str, Any]) -> HttpResponse:
        actor, given = acting(request, data["tenant"].pk), validated(NewStore, as_request(data))
        return HttpResponseRedirect(url("store", services.create_store(actor=actor, **given).pk))

    form = bind(request, NewStoreForm, request=request)
    return dialog(request, form, perform, title="Add a store", crumbs=[STORES], back=STORES.url)


def change(request: HttpRequest, pk: int) -> HttpResponse:
    store = get_object_or_404(shared_stores(request), pk=pk)
    actor = acting(request, store.tenant_id)
    return dialog(
        request,
        bind(request, StoreForm, initial=forms.model_to_dict(store)),
        lambda data: services.change_store(
            actor=actor, store=store, **validated(StoreChange, data)
        ),
        title="Rename or describe",
        crumbs=crumbs(store),
        back=url("store", pk),
        done="The store is saved.",
    )


def archive(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(stores := shared_stores(request).filter(pk=pk))
    return archive_stores(request, stores)


def delete(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(stores := shared_stores(request).filter(pk=pk))
    return delete_stores(request, stores)
