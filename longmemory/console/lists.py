"""The base of every list: read-only, and limited to the viewer's tenants."""

from collections.abc import Sequence
from typing import Any

from django.contrib import admin
from django.db.models import Count, IntegerField, Model, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.http import HttpRequest
from django.utils.html import format_html
from unfold.admin import ModelAdmin

from longmemory.console.access import tenant_lookup, tenants_of, visible
from longmemory.console.templatetags.console import when
from longmemory.console.views import Link


class TenantFilter(admin.SimpleListFilter):
    title = parameter_name = "tenant"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(tenants_of(request).values_list("public_id", "name"))

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not self.value():
            return queryset
        chosen = tenants_of(request).filter(public_id=self.value())
        return queryset.filter(**{f"{tenant_lookup(queryset.model)}__in": chosen})


class ConsoleList(ModelAdmin):
    title: str
    about: str
    noun: str
    add: tuple[str, str] | None = None  # The label and URL name of the page that adds one.

    change_list_template = "console/list.html"
    list_display_links = None
    list_filter: Sequence[Any] = [TenantFilter]
    list_per_page = 20
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return visible(request, self.model)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """The stock rule allows `?password__startswith=`, by which a hash can be spelled out."""
        return any(lookup == each.parameter_name for each in self.list_filter)

    def get_list_display(self, request: HttpRequest) -> list[str]:
        several = tenants_of(request).count() > 1
        return [column for column in self.list_display if several or column != "tenant"]

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        several = tenants_of(request).count() > 1
        return [each for each in self.list_filter if several or each is not TenantFilter]

    def get_add_link(self, request: HttpRequest) -> Link | None:
        return Link(*self.add) if self.add else None

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        context = {
            "title": self.title,
            "module_name": f"{self.noun}s",
            "add_link": self.get_add_link(request),
        }
        return super().changelist_view(request, context)

    @admin.display(description="created", ordering="created_at")
    def created(self, row: Any) -> str:
        return when(row.created_at)


def link(text: str, address: str) -> str:
    return format_html('<a class="lm-row-link" href="{}">{}</a>', address, text)


def count_of(model: type[Model], lookup: str) -> Coalesce:
    """How many rows of that model lead to the outer one. Joins would multiply two such counts."""
    rows = model._default_manager.filter(**{lookup: OuterRef("pk")}).order_by()
    number = rows.annotate(all=Value(1)).values("all").annotate(n=Count("pk")).values("n")
    return Coalesce(Subquery(number, output_field=IntegerField()), 0)


def removal(text: str, address: str) -> str:
    return format_html('<a class="lm-quiet danger" href="{}">{}</a>', address, text)
