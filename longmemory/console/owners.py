"""A user's page, to which each app adds its own tabs."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from longmemory.console.access import visible
from longmemory.console.views import Link, render, url
from longmemory.tenants.models import Owner

USER = "users/<int:pk>/"
USERS = Link("Users", "/admin/users/")


def get_owner(request: HttpRequest, pk: int) -> Owner:
    return get_object_or_404(visible(request, Owner).select_related("tenant"), pk=pk)


def owner_crumbs(owner: Owner) -> list[Link]:
    return [USERS, Link(owner.name, url("user", owner.pk))]


def render_tab(request: HttpRequest, owner: Owner, tab: str, **context: Any) -> HttpResponse:
    shared = {"title": owner.name, "crumbs": [USERS], "owner": owner, "tab": tab}
    return render(request, f"user/{tab}", **shared, **context)
