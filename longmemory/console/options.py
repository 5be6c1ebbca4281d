"""The base of every ModelAdmin: limited to the viewer's tenants, and writing through services."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from functools import reduce
from operator import or_
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.templatetags.admin_urls import add_preserved_filters
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.urls import path
from unfold.admin import ModelAdmin
from unfold.forms import AdminForm
from unfold.views import ChangeList

from longmemory.console.access import tenants_of, visible
from longmemory.console.forms import tenant_field
from longmemory.console.lookups import containing
from longmemory.console.templatetags.console import spaced, when
from longmemory.console.views import Link, errors_on, url, way_back
from longmemory.core.errors import Invalid

MOST_AT_ONCE = 200


class TenantFilter(admin.SimpleListFilter):
    title = parameter_name = "tenant"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(tenants_of(request).values_list("public_id", "name"))

    def queryset(self, request: HttpRequest, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows.filter(tenant__public_id=self.value()) if self.value() else rows


class RowList(ChangeList):
    def url_for_result(self, result: Any) -> str:
        return f"{url('index')}{self.model_admin.prefix}{result.pk}/"


class ServiceAdmin(ModelAdmin):
    """A subclass calls services in `save_model` and `delete_model`.

    The stock views wrap a POST in a transaction, and put the row's name into the admin's log and
    a cookie. A service takes its own lock, and erasure reaches neither, so POST is answered here.
    """

    admin_site: Any
    prefix: str
    noun: str
    about: str
    change_route = "<int:object_id>/"

    change_list_template = "console/list.html"
    list_filter: Sequence[Any] = [TenantFilter]
    list_per_page = 20
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = show_add_link = False

    def __init__(self, model: Any, admin_site: Any) -> None:
        super().__init__(model, admin_site)
        self.opts.verbose_name, self.opts.verbose_name_plural = self.noun, f"{self.noun}s"

    def get_urls(self) -> list[Any]:
        views = {
            "changelist": ("", self.changelist_view),
            "add": ("add/", self.add_view),
            "change": (self.change_route, self.change_view),
            "delete": ("<int:object_id>/delete/", self.delete_view),
        }
        return [
            path(pattern, self.admin_site.admin_view(view), name=self.url_name(name))
            for name, (pattern, view) in views.items()
        ]

    def url_name(self, view: str) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_{view}"

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True  # `get_queryset` decides what is seen.

    has_add_permission = has_change_permission = has_delete_permission = has_view_permission

    # The list

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return visible(request, self.model)

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> Any:
        return RowList

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        for word in search_term.split()[:10]:
            matches = (containing(field, word) for field in self.search_fields)
            queryset = queryset.filter(reduce(or_, matches))
        return queryset, False

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """The stock rule allows `?password__startswith=`, by which a hash can be spelled out."""
        return any(lookup == each.parameter_name for each in self.list_filter)

    def get_list_display(self, request: HttpRequest) -> list[str]:
        several = tenants_of(request).count() > 1
        return [column for column in self.list_display if several or column != "tenant"]

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        several = tenants_of(request).count() > 1
        return [each for each in self.list_filter if several or each is not TenantFilter]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"title": self.title})

    @property
    def title(self) -> str:
        return f"{self.noun[0].upper()}{self.noun[1:]}s"

    def list_url(self, request: HttpRequest) -> str:
        """The list, with the search and the page that it was left at."""
        context = {"preserved_filters": self.get_preserved_filters(request), "opts": self.opts}
        return str(add_preserved_filters(context, url(self.url_name("changelist"))))

    @admin.display(description="name", ordering="name")
    def label(self, row: Any) -> str:
        return spaced(row.name or row.public_id)

    @admin.display(description="created", ordering="created_at")
    def created(self, row: Any) -> str:
        return when(row.created_at)

    # Add and change

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        is_tenant = db_field.name == "tenant"
        return tenant_field(tenants_of(request)) if is_tenant else db_field.formfield(**kwargs)

    def get_row(self, request: HttpRequest, pk: Any, allowed: Any) -> Any:
        rows = self.get_queryset(request)
        row = None if pk is None else get_object_or_404(rows, pk=pk)
        if not allowed(request, row):
            raise PermissionDenied
        return row

    def page_context(self, request: HttpRequest, row: Any, title: str) -> dict[str, Any]:
        name = spaced(str(getattr(row, "name", row)))
        return {
            "title": title.format(noun=self.noun, name=name),
            "subtitle": None,
            "object": name,
            "crumbs": [Link(self.title, self.list_url(request))],
            "show_save_and_continue": False,
            "show_save_and_add_another": False,
        }

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: Any = None,
        form_url: str = "",
        extra_context: Any = None,
    ) -> Any:
        change, is_post = object_id is not None, request.method == "POST"
        may_open = self.has_change_permission if is_post else self.has_view_permission
        row = self.get_row(request, object_id, may_open if change else self.has_add_permission)
        context = self.page_context(request, row, "{name}" if change else "New {noun}")
        if not is_post:
            return super().changeform_view(request, row and str(row.pk), form_url, context)
        form = self.get_form(request, row, change)(request.POST, instance=copy(row))
        if form.is_valid():
            with errors_on(form):
                self.save_model(request, row, form, change)
                respond = self.response_change if change else self.response_add
                return respond(request, form.instance)
        fieldsets = [(None, {"fields": list(form.fields)})]
        context |= self.admin_site.each_context(request) | {
            "adminform": AdminForm(form, fieldsets, {}, model_admin=self),
            "errors": form.errors,
            "media": self.media,
            "original": row,
            "inline_admin_formsets": [],
            "is_popup": False,
        }
        return self.render_change_form(request, context, not change, change, obj=row)

    def response_change(self, request: HttpRequest, obj: Any, *args: Any) -> HttpResponse:
        messages.success(request, f"The {self.noun} is saved.")
        return HttpResponseRedirect(way_back(request, self.list_url(request)))

    response_add = response_change

    # Delete

    def describe_deletion(self, request: HttpRequest, row: Any) -> tuple[str, dict[str, int]]:
        """What deleting the row means, and how many of what go with it."""
        raise NotImplementedError

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """The stock list would load every note of a store, and check Django's own permissions."""
        lines, totals = [], Counter[str]()
        for row in at_most(objs):
            meaning, counts = self.describe_deletion(request, row)
            lines += [self.label(row), [meaning]]
            totals.update({self.title: 1, **counts})
        return lines, totals, set(), []

    def delete_view(self, request: HttpRequest, object_id: Any, extra_context: Any = None) -> Any:
        row = self.get_row(request, object_id, self.has_delete_permission)
        if request.method != "POST":
            context = self.page_context(request, row, "Delete {name}?")
            return super().delete_view(request, str(row.pk), context)
        if "post" not in request.POST:
            return HttpResponseRedirect(request.get_full_path())
        self.delete_model(request, row)
        messages.success(request, f"The {self.noun} is deleted.")
        return HttpResponseRedirect(self.list_url(request))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for row in queryset:
            self.delete_model(request, row)

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        return []


def at_most(rows: Any) -> list[Any]:
    if not 0 < len(chosen := list(rows[: MOST_AT_ONCE + 1])) <= MOST_AT_ONCE:
        raise Invalid(f"Select from 1 to {MOST_AT_ONCE} rows at a time.")
    return chosen
