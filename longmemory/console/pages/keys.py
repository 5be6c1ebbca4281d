from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from longmemory.console.access import require_keyed_mode, visible
from longmemory.console.forms import InTenant, as_request, choices
from longmemory.console.lists import ConsoleList, removal
from longmemory.console.views import Link, bind, confirm_each, dialog, render, url
from longmemory.core.http.serializers import validated
from longmemory.tenants.admin_serializers import KeyRequest
from longmemory.tenants.keys import create_key, revoke_key
from longmemory.tenants.models import Access, ApiKey, Tenant

KEYS = Link("API keys", "/admin/keys/")


class KeyForm(InTenant):
    name = forms.CharField(help_text="What the key is for. History names it as the author.")
    access = forms.ChoiceField(choices=choices(*Access.values))


def revoke_keys(request: HttpRequest, keys: QuerySet[ApiKey]) -> HttpResponse:
    return confirm_each(
        request,
        keys.select_related("tenant"),
        lambda key: revoke_key(key=key),
        lambda key: f"{key.name or key.public_id}, of {key.tenant.name}",
        title="Revoke for good?",
        about="An app that uses a revoked key is refused from its next request on.",
        button="Revoke",
        crumbs=[KEYS],
        back=KEYS.url,
        done="Revoked.",
    )


@admin.register(ApiKey)
class KeyList(ConsoleList):
    title, noun = KEYS.text, "key"
    about = "An app sends its key with every call. A key is shown once, and kept only as a hash."
    add = ("Add a key", "add_key")
    list_display = ["name", "tenant", "access", "public_id", "created", "remove"]
    search_fields = ["name", "public_id"]
    ordering = ["-id"]
    actions = ["revoke"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ApiKey]:
        require_keyed_mode()
        return super().get_queryset(request)

    @admin.display(description="")
    def remove(self, key: ApiKey) -> str:
        return removal("Revoke", url("revoke_key", key.pk))

    @admin.action(description="Revoke selected keys")
    def revoke(self, request: HttpRequest, keys: QuerySet[ApiKey]) -> HttpResponse:
        return revoke_keys(request, keys)


def add(request: HttpRequest) -> HttpResponse:
    require_keyed_mode()

    def perform(data: dict[str, Any]) -> HttpResponse:
        _, secret = create_key(tenant=data["tenant"], **validated(KeyRequest, as_request(data)))
        return show_once(request, data["tenant"], secret)

    form = bind(request, KeyForm, request=request)
    return dialog(request, form, perform, title="Add a key", crumbs=[KEYS], back=KEYS.url)


def show_once(request: HttpRequest, tenant: Tenant, secret: str) -> HttpResponse:
    """In the answer itself: a redirect would have to keep the key somewhere."""
    return render(request, "key", title="Your new key", crumbs=[KEYS], tenant=tenant, secret=secret)


def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    require_keyed_mode()
    get_object_or_404(keys := visible(request, ApiKey).filter(pk=pk))
    return revoke_keys(request, keys)
