from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from longmemory.console.access import is_superuser
from longmemory.tenants.modes import is_keyed


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    overview = [
        item("Dashboard", "dashboard", "index"),
        item("Playground", "manage_search", "playground"),
        item("Changes", "history", "changes"),
    ]
    memory = [
        item("Users", "group", "tenants_owner_changelist"),
        item("Stores", "folder_open", "stores_store_changelist"),
        item("Knowledge bases", "menu_book", "documents_collection_changelist"),
        item("Dreams", "bedtime", "dreams"),
    ]
    setup = [
        item("Tenants", "domain", "tenants_tenant_changelist"),
        item("Saved passwords", "password", "stores_savedpassword_changelist"),
    ]
    if is_keyed():
        setup.insert(1, item("API keys", "key", "tenants_apikey_changelist"))
    if is_keyed() and is_superuser(request):
        setup.append(item("Staff", "badge", "auth_user_changelist"))
    return [
        {"items": overview},
        {"title": "Memory", "items": memory},
        {"title": "Setup", "items": setup},
    ]


def mode(request: HttpRequest) -> list[str] | None:
    return None if is_keyed() else ["Local mode", "info"]


def item(title: str, icon: str, page: str) -> dict[str, str]:
    return {"title": title, "icon": icon, "link": reverse(f"admin:{page}")}
