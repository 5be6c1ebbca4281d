from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from longmemory.console.access import is_superuser, require_keyed_mode, tenants_of
from longmemory.console.forms import EditForm, as_request, checked
from longmemory.console.options import ServiceAdmin
from longmemory.console.views import counted, render
from longmemory.core.errors import Invalid
from longmemory.maintenance.erasure import erase_tenant
from longmemory.tenants import keys, services
from longmemory.tenants.admin_serializers import KeyRequest, TenantChange, TenantRequest
from longmemory.tenants.models import ApiKey, Tenant
from longmemory.tenants.modes import is_keyed


class TenantForm(EditForm, forms.ModelForm):
    class Meta:
        model = Tenant
        fields = ["name", "rate_rps", "retention_days", "search_log_days"]
        widgets = {"name": forms.TextInput}
        labels = {
            "retention_days": "Days to keep past versions",
            "search_log_days": "Days to log searches",
        }
        help_texts = {"retention_days": "Empty keeps all. A live note always keeps its two newest."}


@admin.register(Tenant)
class TenantAdmin(ServiceAdmin):
    prefix, noun = "tenants/", "tenant"
    about = "Each tenant has its own users, stores and keys, and sees no other's."
    form = TenantForm
    list_display = ["label", "public_id", "rate_limit", "retention", "created"]
    list_filter = []
    search_fields = ordering = ["name"]
    actions = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[Tenant]:
        return tenants_of(request)

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_keyed() and is_superuser(request)

    has_delete_permission = has_add_permission

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [*TenantForm.Meta.fields, *["public_id"] * bool(obj)]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return (
            ["public_id"] if self.has_add_permission(request) else ["public_id", "name", "rate_rps"]
        )

    def rate_limit(self, tenant: Tenant) -> str:
        return f"{tenant.rate_rps:g} a second" if tenant.rate_rps else "None"

    def retention(self, tenant: Tenant) -> str:
        return "Keeps all" if (days := tenant.retention_days) is None else counted(days, "day")

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:
            terms = checked(TenantChange, form.changes())
            ask_before_shortening(form, obj.retention_days, terms.get("retention_days"))
            services.change_tenant(tenant=obj, **terms)
        else:
            terms = checked(TenantRequest, form.cleaned_data)
            form.instance, secret = services.create_tenant_with_key(**terms)
            form.instance.secret = secret

    def response_add(self, request: HttpRequest, obj: Any, *args: Any) -> HttpResponse:
        return show_key(request, obj, obj.secret)

    def describe_deletion(self, request: HttpRequest, row: Tenant) -> tuple[str, dict[str, int]]:
        lists = [each for each in self.admin_site.model_admins() if hasattr(each.model, "tenant")]
        counts = {e.title: e.get_queryset(request).filter(tenant=row).count() for e in lists}
        return "Its keys stop working, and all that it remembers is erased for good.", counts

    def delete_model(self, request: HttpRequest, obj: Tenant) -> None:
        erase_tenant(tenant=obj)


def ask_before_shortening(form: forms.Form, old: int | None, new: int | None) -> None:
    field = f"shorten_to_{new}"  # So that agreeing to one number doesn't agree to another.
    if new is not None and (old is None or new < old) and not form.data.get(field):
        form.fields[field] = forms.BooleanField(label="Yes, remove them", required=False)
        warning = f"Past versions older than {counted(new, 'day')} will be removed for good."
        raise Invalid(warning, field=field)


class KeyForm(forms.ModelForm):
    name = forms.CharField(help_text="What the key is for. History names it as the author.")


@admin.register(ApiKey)
class KeyAdmin(ServiceAdmin):
    prefix, noun = "keys/", "API key"
    about = "An app sends its key with every call. A key is shown once, and kept only as a hash."
    form = KeyForm
    fields = ["tenant", "name", "access"]
    list_display = ["label", "tenant", "access", "public_id", "created"]
    search_fields = ["name", "public_id"]
    ordering = ["-id"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ApiKey]:
        require_keyed_mode()
        return super().get_queryset(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        given = checked(KeyRequest, as_request(form.cleaned_data))
        _, form.instance.secret = keys.create_key(tenant=form.instance.tenant, **given)

    def response_add(self, request: HttpRequest, obj: Any, *args: Any) -> HttpResponse:
        return show_key(request, obj.tenant, obj.secret)

    def describe_deletion(self, request: HttpRequest, row: ApiKey) -> tuple[str, dict[str, int]]:
        return f"It is revoked: {row.tenant.name} refuses the next request that sends it.", {}

    def delete_model(self, request: HttpRequest, obj: ApiKey) -> None:
        keys.revoke_key(key=obj)


def show_key(request: HttpRequest, tenant: Tenant, secret: str) -> HttpResponse:
    """In the answer itself: a redirect would have to keep the key somewhere."""
    return render(request, "key", 201, title="Your new key", tenant=tenant, secret=secret)
