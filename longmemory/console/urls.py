from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern, path, re_path

from documents.models import Collection
from longmemory.console.pages import (
    attachments,
    browser,
    dashboard,
    documents,
    editor,
    events,
    history,
    keys,
    memories,
    passwords,
    people,
    playground,
    signin,
    staff,
    stores,
    tenants,
    users,
)
from longmemory.tenants.models import ApiKey, Owner, Tenant
from stores.models import SavedPassword, Store

USER, STORE = "users/<int:pk>/", "stores/<int:pk>/"
NOTE = f"{STORE}notes/<slug:note_id>/"


def page(route: str, view: Callable[..., Any], name: str) -> URLPattern:
    return path(route, admin.site.admin_view(view), name=name)


def listing(route: str, model: type[Model]) -> URLPattern:
    name = f"{model._meta.app_label}_{model._meta.model_name}_changelist"
    return page(route, admin.site.get_model_admin(model).changelist_view, name)


def nothing(request: HttpRequest) -> HttpResponse:
    raise Http404


urlpatterns = [
    path("login/", signin.SignIn.as_view(), name="login"),
    page("logout/", signin.sign_out, "logout"),
    page("password/", signin.change_password, "password_change"),
    path("jsi18n/", admin.site.admin_view(admin.site.i18n_javascript, True), name="jsi18n"),
    page("", dashboard.dashboard, "index"),
    page("changes/", dashboard.changes, "changes"),
    page("demo/", dashboard.demo, "demo"),
    page("playground/", playground.playground, "playground"),
    # Users
    listing("users/", Owner),
    page("users/add/", memories.add_user, "add_user"),
    page("users/suggest/", playground.suggest_users, "suggest_users"),
    page(USER, memories.timeline, "user"),
    page(f"{USER}export/", users.export, "export_user"),
    page(f"{USER}erase/", users.erase, "erase_user"),
    page(f"{USER}memories/add/", memories.add, "add_memory"),
    page(f"{USER}people/", people.people, "people"),
    page(f"{USER}people/<slug:person_id>/forget/", people.forget, "forget_person"),
    page(f"{USER}preferences/add/", people.add, "add_preference"),
    page(f"{USER}preferences/<slug:claim_id>/correct/", people.correct, "correct_preference"),
    page(f"{USER}preferences/<slug:claim_id>/retract/", people.retract, "retract_preference"),
    page(f"{USER}events/", events.events, "events"),
    page(f"{USER}events/<slug:event_id>/delete/", events.delete, "delete_event"),
    page(f"{USER}documents/", documents.own_documents, "own_documents"),
    page(f"{USER}stores/", attachments.of_user, "user_stores"),
    page(f"{USER}history/", history.of_user, "user_history"),
    # Stores
    listing("stores/", Store),
    page("stores/add/", stores.add, "add_store"),
    page(STORE, browser.folder, "store"),
    page(f"{STORE}edit/", stores.change, "edit_store"),
    page(f"{STORE}archive/", stores.archive, "archive_store"),
    page(f"{STORE}delete/", stores.delete, "delete_store"),
    page(f"{STORE}history/", history.of_store, "store_history"),
    page(f"{STORE}workers/", attachments.workers, "workers"),
    page(f"{STORE}workers/attach/", attachments.attach, "attach"),
    page(f"{STORE}workers/<int:owner_pk>/detach/", attachments.detach, "detach"),
    page(f"{STORE}notes/add/", editor.edit, "add_note"),
    page(NOTE, browser.note, "note"),
    page(f"{NOTE}edit/", editor.edit, "edit_note"),
    page(f"{NOTE}delete/", editor.delete, "delete_note"),
    page(f"{NOTE}pin/", memories.pin, "pin"),
    page(f"{NOTE}forget/", memories.forget, "forget"),
    page(f"{NOTE}history/", history.of_note, "note_history"),
    page("stores/versions/<slug:version_id>/restore/", history.restore, "restore"),
    page("stores/versions/<slug:version_id>/redact/", history.redact, "redact"),
    # Documents
    listing("knowledge/", Collection),
    page("knowledge/upload/", documents.upload, "upload"),
    page("knowledge/<int:pk>/", documents.base, "base"),
    page("knowledge/<int:pk>/delete/", documents.delete_base, "delete_base"),
    page("knowledge/documents/<slug:document_id>/", documents.document, "document"),
    page(
        "knowledge/documents/<slug:document_id>/delete/",
        documents.delete_document,
        "delete_document",
    ),
    # Setup
    listing("tenants/", Tenant),
    page("tenants/add/", tenants.add, "add_tenant"),
    page("tenants/<int:pk>/", tenants.change, "tenant"),
    page("tenants/<int:pk>/erase/", tenants.erase, "erase_tenant"),
    listing("keys/", ApiKey),
    page("keys/add/", keys.add, "add_key"),
    page("keys/<int:pk>/revoke/", keys.revoke, "revoke_key"),
    listing("passwords/", SavedPassword),
    page("passwords/add/", passwords.add, "add_password"),
    page("passwords/<int:pk>/delete/", passwords.delete, "delete_password"),
    listing("staff/", User),
    page("staff/add/", staff.edit, "add_member"),
    page("staff/<int:pk>/", staff.edit, "member"),
    re_path(r"^.*/$", admin.site.admin_view(nothing)),
]
