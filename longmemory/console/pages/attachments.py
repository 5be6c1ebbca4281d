"""Which workers have which stores."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from longmemory.console.access import acting
from longmemory.console.forms import Prose, choices
from longmemory.console.pages.browser import render_in
from longmemory.console.pages.stores import crumbs, get_store
from longmemory.console.pages.users import get_owner, render_tab
from longmemory.console.views import bind, dialog, paged, url, way_back
from longmemory.core.db.transactions import writing
from longmemory.core.http.serializers import validated
from longmemory.tenants.models import Access
from longmemory.tenants.owners import owner_lock_key
from longmemory.tenants.serializers import OwnerRequest
from stores.models import Store
from stores.serializers import StoreResource
from stores.tasks import Resource, attach_stores, attached


class AttachmentForm(forms.Form):
    user_id = forms.CharField(
        label="Worker",
        strip=False,
        widget=forms.TextInput({"list": "users", "autocomplete": "off"}),
        help_text="Its user id. A new one is added.",
    )
    access = forms.ChoiceField(choices=choices(*Access.values))
    instructions = Prose(required=False, help_text="Tells the worker how to use the store.")


def workers(request: HttpRequest, pk: int) -> HttpResponse:
    store = get_store(request, pk)
    page = paged(request, store.attachments.select_related("owner").order_by("id"))
    return render_in(request, store, "workers", page=page)


def of_user(request: HttpRequest, pk: int) -> HttpResponse:
    owner = get_owner(request, pk)
    return render_tab(request, owner, "stores", rows=owner.attachments.select_related("store"))


def replace(request: HttpRequest, store: Store, name: str, grants: Sequence[Resource]) -> None:
    """Change what a worker has of this store, and leave its other stores as they are."""
    with writing(owner_lock_key(store.tenant_id, name)):
        others = [
            r for r in attached(store.tenant_id, name) if r.memory_store_id != store.public_id
        ]
        actor = acting(request, store.tenant_id)
        attach_stores(actor=actor, owner_name=name, resources=[*others, *grants])


def attach(request: HttpRequest, pk: int) -> HttpResponse:
    store = get_store(request, pk)

    def perform(data: dict[str, Any]) -> None:
        name = validated(OwnerRequest, {"user_id": data.pop("user_id")})["user_id"]
        given = {"type": "memory_store", "memory_store_id": store.public_id, **data}
        replace(request, store, name, [validated(StoreResource, given)])

    return dialog(
        request,
        bind(request, AttachmentForm),
        perform,
        title="Attach to a worker",
        about="Its new tasks get this store, unless they name their own.",
        button="Attach",
        suggest_in=store.tenant.public_id,
        crumbs=crumbs(store),
        back=url("workers", pk),
        done="The store is attached.",
    )


@require_POST
def detach(request: HttpRequest, pk: int, owner_pk: int) -> HttpResponse:
    store = get_store(request, pk)
    replace(request, store, get_object_or_404(store.tenant.owners, pk=owner_pk).name, [])
    messages.success(request, "The store is detached.")
    return HttpResponseRedirect(way_back(request, url("workers", pk)))
