from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from longmemory.console.access import is_superuser, require_superuser, visible
from longmemory.console.lists import ConsoleList, link
from longmemory.console.pages.dashboard import count_everything
from longmemory.console.pages.keys import show_once
from longmemory.console.views import Link, bind, confirm, counted, dialog, url
from longmemory.core.errors import Invalid
from longmemory.core.http.serializers import validated
from longmemory.tenants.admin_serializers import TenantChange, TenantRequest
from longmemory.tenants.models import Tenant
from longmemory.tenants.modes import is_keyed
from longmemory.tenants.services import change_tenant, create_tenant_with_key
from memories.api.erase import erase_tenant

TENANTS = Link("Tenants", "/admin/tenants/")


class RetentionForm(forms.Form):
    retention_days = forms.IntegerField(
        label="Days to keep past versions",
        required=False,
        initial=30,
        help_text="Empty keeps all. A live note always keeps its two newest.",
    )


class TenantForm(RetentionForm):
    name = forms.CharField()
    rate_rps = forms.FloatField(
        label="Rate limit", initial=0, help_text="Requests a second. 0 means no limit."
    )

    field_order = ["name", "rate_rps"]


def manages_tenants(request: HttpRequest) -> bool:
    return is_keyed() and is_superuser(request)


@admin.register(Tenant)
class TenantList(ConsoleList):
    title, noun = TENANTS.text, "tenant"
    about = "Each tenant has its own users, stores and keys, and sees no other's."
    add = ("Add a tenant", "add_tenant")
    list_display = ["label", "public_id", "rate_limit", "retention", "created"]
    list_filter = []
    search_fields = ["name"]
    ordering = ["name"]
    actions = None

    def get_add_link(self, request: HttpRequest) -> Link | None:
        return super().get_add_link(request) if manages_tenants(request) else None

    @admin.display(description="name", ordering="name")
    def label(self, tenant: Tenant) -> str:
        return link(tenant.name, url("tenant", tenant.pk))

    def rate_limit(self, tenant: Tenant) -> str:
        return f"{tenant.rate_rps:g} a second" if tenant.rate_rps else "None"

    def retention(self, tenant: Tenant) -> str:
        return "Keeps all" if (days := tenant.retention_days) is None else counted(days, "day")


def add(request: HttpRequest) -> HttpResponse:
    require_superuser(request)

    def perform(data: dict[str, Any]) -> HttpResponse:
        return show_once(request, *create_tenant_with_key(**validated(TenantRequest, data)))

    form = bind(request, TenantForm)
    return dialog(request, form, perform, title="Add a tenant", crumbs=[TENANTS], back=TENANTS.url)


def change(request: HttpRequest, pk: int) -> HttpResponse:
    tenant = get_object_or_404(visible(request, Tenant), pk=pk)
    kind = TenantForm if manages_tenants(request) else RetentionForm
    form = bind(request, kind, initial=forms.model_to_dict(tenant))

    def perform(data: dict[str, Any]) -> None:
        terms = validated(TenantChange, {name: data[name] for name in kind.base_fields})
        ask_before_shortening(form, tenant.retention_days, data["retention_days"])
        change_tenant(tenant=tenant, **terms)

    return dialog(
        request,
        form,
        perform,
        title=tenant.name,
        about=tenant.public_id,
        danger=manages_tenants(request) and Link("Erase tenant", url("erase_tenant", pk)),
        crumbs=[TENANTS],
        back=TENANTS.url,
        done="The tenant is saved.",
    )


def ask_before_shortening(form: forms.Form, old: int | None, new: int | None) -> None:
    if new is not None and (old is None or new < old) and not form.data.get("shorten"):
        form.fields["shorten"] = forms.BooleanField(label="Yes, remove them", required=False)
        raise Invalid(
            f"shorten: Past versions older than {counted(new, 'day')} will be removed for good."
        )


def erase(request: HttpRequest, pk: int) -> HttpResponse:
    require_superuser(request)
    tenant = get_object_or_404(only := visible(request, Tenant).filter(pk=pk))
    counts = count_everything(only)
    return confirm(
        request,
        lambda: erase_tenant(tenant=tenant),
        title=f"Erase {tenant.name}?",
        about="Its keys stop working, and everything in it is erased for good.",
        affected=[
            f"{counted(counts['users'], 'user')}, with their people, preferences and events",
            f"{counted(counts['notes'], 'note')}, with all their history",
            counted(counts["stores"], "shared store"),
            counted(counts["documents"], "document"),
            counted(tenant.keys.count(), "API key"),
        ],
        button="Erase",
        crumbs=[TENANTS],
        back=TENANTS.url,
        done="The tenant is erased.",
    )
