"""Which workers have which stores."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from longmemory.console.access import acting
from longmemory.console.forms import Prose, choices
from longmemory.console.owners import USER, get_owner, render_tab
from longmemory.console.views import form_page, paged, posted, route, url, way_back
from longmemory.core.http.serializers import validated
from longmemory.tenants.models import Access
from longmemory.tenants.serializers import OwnerRequest
from stores.admin.stores import crumbs, get_store, render_in
from stores.tasks import attach_store, detach_store


class AttachmentForm(forms.Form):
    user_id = forms.CharField(
        label="Worker",
        strip=False,
        widget=forms.TextInput({"list": "users", "autocomplete": "off"}),
        help_text="Its user id. A new one is added.",
    )
    access = forms.ChoiceField(choices=choices(*Access.values))
    instructions = Prose(required=False, help_text="Tells the worker how to use the store.")


@route("stores/<int:pk>/workers/", "workers")
def workers(request: HttpRequest, pk: int) -> HttpResponse:
    store = get_store(request, pk)
    page = paged(request, store.attachments.select_related("owner").order_by("id"))
    return render_in(request, store, "workers", page=page)


@route(f"{USER}stores/", "user_stores")
def of_user(request: HttpRequest, pk: int) -> HttpResponse:
    owner = get_owner(request, pk)
    return render_tab(request, owner, "stores", rows=owner.attachments.select_related("store"))


@route("stores/<int:pk>/workers/attach/", "attach")
def attach(request: HttpRequest, pk: int) -> HttpResponse:
    store = get_store(request, pk)

    def perform(data: dict[str, Any]) -> None:
        name = validated(OwnerRequest, {"user_id": data.pop("user_id")})["user_id"]
        attach_store(actor=acting(request, store.tenant_id), owner_name=name, store=store, **data)

    return form_page(
        request,
        AttachmentForm(data=posted(request)),
        perform,
        title="Attach to a worker",
        about="Its new tasks get this store, unless they name their own.",
        button="Attach",
        suggest_in=store.tenant.public_id,
        crumbs=crumbs(store),
        back=url("workers", pk),
        done="The store is attached.",
    )


@route("stores/<int:pk>/workers/<int:owner_pk>/detach/", "detach")
@require_POST
def detach(request: HttpRequest, pk: int, owner_pk: int) -> HttpResponse:
    store = get_store(request, pk)
    name = get_object_or_404(store.tenant.owners, pk=owner_pk).name
    detach_store(actor=acting(request, store.tenant_id), owner_name=name, store=store)
    messages.success(request, "The store is detached.")
    return HttpResponseRedirect(way_back(request, url("workers", pk)))
