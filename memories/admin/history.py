"""Who changed what: versions with their differences, and restoring one."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from longmemory.console.access import acting, visible
from longmemory.console.owners import USER, get_owner, render_tab
from longmemory.console.templatetags.console import stamp
from longmemory.console.views import form_page, paged, posted, render, route, url
from longmemory.core.errors import Conflict, NotFound
from memories.admin import activity
from memories.admin.browser import NOTE
from memories.admin.filters import ChangeFilter
from memories.models import Version
from memories.notes.errors import PreconditionFailed
from memories.notes.history import restore_version
from stores.admin.stores import crumbs, get_store, render_in

VERSION = "stores/versions/<slug:version_id>/"
NEWEST_FIRST = ("-created_at", "-id")


class RestoreForm(forms.Form):
    seen = forms.CharField(widget=forms.HiddenInput)  # The note's newest version.


def listed(request: HttpRequest, versions: QuerySet[Version]) -> dict[str, Any]:
    """A filtered page of versions, for `parts/history.html`."""
    filters = ChangeFilter(request.GET, versions.only("created_at"), request=request)
    page = paged(request, filters.qs)
    return {"filters": filters, "page": page, "versions": activity.described(page.rows)}


@route("stores/<int:pk>/history/", "store_history")
def of_store(request: HttpRequest, pk: int) -> HttpResponse:
    store = get_store(request, pk)
    versions = Version.objects.filter(store=store).order_by(*NEWEST_FIRST)
    return render_in(request, store, "history", **listed(request, versions))


@route(f"{USER}history/", "user_history")
def of_user(request: HttpRequest, pk: int) -> HttpResponse:
    owner = get_owner(request, pk)
    versions = Version.objects.filter(store__owner=owner).order_by(*NEWEST_FIRST)
    return render_tab(request, owner, "history", **listed(request, versions))


def versions_of(version: Version) -> QuerySet[Version]:
    """All those of its note, newest first."""
    return version.store.versions.filter(note_id=version.note_id).order_by(*NEWEST_FIRST)


def version_before(version: Version) -> Version | None:
    earlier = versions_of(version).filter(created_at__lte=version.created_at)
    return earlier.exclude(created_at=version.created_at, pk__gte=version.pk).first()


@route(f"{NOTE}history/", "note_history")
def of_note(request: HttpRequest, pk: int, note_id: str) -> HttpResponse:
    store = get_store(request, pk)
    versions = store.versions.filter(note_id=note_id).order_by(*NEWEST_FIRST)
    page = paged(request, versions.defer("content"))
    if not page.rows:
        raise NotFound("This note has no history left.")
    chosen = get_object_or_404(
        versions, public_id=request.GET.get("version", page.rows[0].public_id).replace("\0", "")
    )
    version, *others = activity.described([chosen, *page.rows])
    return render(
        request,
        "store/versions",
        title="History",
        crumbs=crumbs(store),
        store=store,
        note=store.notes.filter(public_id=note_id).defer("content").first(),
        page=page,
        versions=others,
        version=version,
        text=chosen.content,
        previous=version_before(chosen),
        last_text=versions.filter(content__isnull=False).defer("content").first(),
    )


def get_version(request: HttpRequest, version_id: str) -> Version:
    versions = visible(request, Version, "store__tenant").select_related("store__owner")
    return get_object_or_404(versions, public_id=version_id)


def summary(version: Version) -> list[str]:
    text = (version.content or "")[:500]
    return [f"{version.path or 'Redacted'}, as of {stamp(version.created_at)}\n{text}"]


@route(f"{VERSION}restore/", "restore")
def restore(request: HttpRequest, version_id: str) -> HttpResponse:
    version = get_version(request, version_id)
    actor = acting(request, version.store.tenant_id)
    form = RestoreForm(posted(request), initial={"seen": versions_of(version)[0].public_id})

    def perform(data: dict[str, str]) -> None:
        try:
            restore_version(actor=actor, version=version, expected_version_id=data["seen"])
        except PreconditionFailed:
            raise Conflict(
                "Someone changed this note after you opened this page, so nothing was restored. "
                "Press Cancel to see their change."
            ) from None

    return form_page(
        request,
        form,
        perform,
        title="Restore this version?",
        about="Its text and path are written as a new version. The current ones stay in history.",
        affected=summary(version),
        button="Restore",
        harmless=True,
        crumbs=crumbs(version.store),
        back=url("note_history", version.store_id, version.note_id),
        done="The version is restored.",
    )
