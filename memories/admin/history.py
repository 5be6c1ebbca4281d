"""Who changed what: versions with their differences, restored or redacted."""

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from longmemory.console.access import acting, visible
from longmemory.console.owners import USER, get_owner, render_tab
from longmemory.console.views import Page, confirm, paged, render, route, url
from longmemory.core.errors import NotFound
from memories.admin import activity
from memories.admin.browser import NOTE
from memories.models import Version
from memories.notes.history import restore_version
from memories.notes.redaction import redact_version
from stores.admin.stores import crumbs, get_store, render_in

NEWEST_FIRST = ("-created_at", "-id")


def history_page(request: HttpRequest, versions: QuerySet[Version]) -> Page:
    return paged(request, versions.order_by(*NEWEST_FIRST).defer("content"))


@route("stores/<int:pk>/history/", "store_history")
def of_store(request: HttpRequest, pk: int) -> HttpResponse:
    store = get_store(request, pk)
    page = history_page(request, store.versions.all())
    return render_in(request, store, "history", page=page, versions=activity.described(page.rows))


@route(f"{USER}history/", "user_history")
def of_user(request: HttpRequest, pk: int) -> HttpResponse:
    owner = get_owner(request, pk)
    page = history_page(request, Version.objects.filter(store__owner=owner))
    return render_tab(request, owner, "history", page=page, versions=activity.described(page.rows))


@route(f"{NOTE}history/", "note_history")
def of_note(request: HttpRequest, pk: int, note_id: str) -> HttpResponse:
    store = get_store(request, pk)
    versions = store.versions.filter(note_id=note_id).order_by(*NEWEST_FIRST)
    page = history_page(request, versions)
    if not page.rows:
        raise NotFound("This note has no history left.")
    chosen = get_object_or_404(
        versions, public_id=request.GET.get("version", page.rows[0].public_id)
    )
    earlier = versions.filter(created_at__lte=chosen.created_at)
    previous = earlier.exclude(created_at=chosen.created_at, pk__gte=chosen.pk).first()
    version, *listed = activity.described([chosen, *page.rows])
    return render(
        request,
        "store/versions",
        title="History",
        crumbs=crumbs(store),
        store=store,
        note=store.notes.filter(public_id=note_id).defer("content").first(),
        page=page,
        versions=listed,
        version=version,
        text=chosen.content,
        previous=previous,
    )


def get_version(request: HttpRequest, version_id: str) -> Version:
    versions = visible(request, Version, "store__tenant").select_related("store__owner")
    return get_object_or_404(versions, public_id=version_id)


def summary(version: Version) -> list[str]:
    text = (version.content or "")[:500]
    return [f"{version.path or 'Redacted'}, as of {version.created_at:%Y-%m-%d %H:%M} UTC\n{text}"]


@route("stores/versions/<slug:version_id>/restore/", "restore")
def restore(request: HttpRequest, version_id: str) -> HttpResponse:
    version = get_version(request, version_id)
    actor = acting(request, version.store.tenant_id)
    return confirm(
        request,
        lambda: restore_version(actor=actor, version=version),
        title="Restore this version?",
        about="Its text is written as a new version. The current text stays in history.",
        affected=summary(version),
        button="Restore",
        harmless=True,
        crumbs=crumbs(version.store),
        back=url("note_history", version.store_id, version.note_id),
        done="The version is restored.",
    )


@route("stores/versions/<slug:version_id>/redact/", "redact")
def redact(request: HttpRequest, version_id: str) -> HttpResponse:
    version = get_version(request, version_id)
    return confirm(
        request,
        lambda: redact_version(actor=acting(request, version.store.tenant_id), version=version),
        title="Redact this version?",
        about="Its text and path are wiped for good. Who wrote it and when stays on record.",
        affected=summary(version),
        button="Redact",
        crumbs=crumbs(version.store),
        back=url("note_history", version.store_id, version.note_id, version=version_id),
        done="The version is redacted.",
    )
