"""A store's folders and notes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from longmemory.console.lookups import containing
from longmemory.console.views import Page, paged, route, url
from longmemory.core.errors import Invalid
from memories.admin import activity
from memories.models import Note
from memories.notes import paths
from memories.notes.listing import Folder, list_folder
from stores.admin.stores import get_store, render_in
from stores.models import Store

NOTE = "stores/<int:pk>/notes/<slug:note_id>/"
IN_A_BRANCH, ON_A_PAGE = 12, 25


class Entry(NamedTuple):
    """A line of the tree or of a folder's listing."""

    path: str
    url: str
    note: Note | None = None
    depth: int = 0
    name: str = "More…"

    @property
    def icon(self) -> str:
        return "description" if self.note else "folder" if self.path else "more_horiz"


def entry(store: Store, item: Note | Folder) -> Entry:
    name, depth = item.path.rstrip("/").rpartition("/")[2], item.path.rstrip("/").count("/") - 1
    if isinstance(item, Folder):
        return Entry(item.path, url("store", store.pk, folder=item.path), None, depth, name)
    return Entry(item.path, url("note", store.pk, item.public_id), item, depth, name)


def excerpts() -> Any:
    return Note.objects.defer("content", "metadata").annotate(excerpt=Left("content", 140))


def children(store: Store, folder: str, count: int, after: str = "") -> list[Note | Folder]:
    return list_folder(excerpts(), store.pk, folder, shallow=True, after=after, count=count)


def tree(store: Store, here: Note | Folder) -> list[Entry]:
    """Open along the way to where we are, and short enough to cost the same in any store."""
    way = [*(Folder(f"{above}/") for above in paths.folders_above(here.path.rstrip("/"))), here]
    parents = ["/", *(step.path for step in way)][: len(way)]
    lines: list[Entry] = []
    for parent, step in reversed(list(zip(parents, way, strict=True))):
        lines = list(branch(store, parent, step, lines))
    return lines


def branch(store: Store, folder: str, step: Note | Folder, below: list[Entry]) -> Iterator[Entry]:
    found = children(store, folder, IN_A_BRANCH + 1)
    shown = {item.path: item for item in [*found[:IN_A_BRANCH], step] if item.path != "/"}
    for path, item in shown.items():
        yield entry(store, item)
        yield from below if path == step.path else ()
    if len(found) > IN_A_BRANCH:
        yield Entry("", url("store", store.pk, folder=folder), depth=folder.count("/") - 1)


def folder_page(store: Store, here: str, after: str) -> Page:
    if after and not (after.startswith(here) and paths.clean(after.rstrip("/"))):
        raise Invalid("That page is not in this folder.")
    found = children(store, here, ON_A_PAGE + 1, after)
    rows = [entry(store, item) for item in found[:ON_A_PAGE]]
    return Page(rows, rows[-1].path if len(found) > ON_A_PAGE else None)


@route("stores/<int:pk>/", "store")
def folder(request: HttpRequest, pk: int) -> HttpResponse:
    store = get_store(request, pk)
    here = request.GET.get("folder", "").rstrip("/")
    here = f"{here and paths.clean(here)}/"
    if query := request.GET.get("q", "").strip():
        notes = excerpts().filter(containing("path", query), store=store)
        found = paged(request, notes.order_by("path"), ON_A_PAGE)
        page = Page(
            [entry(store, note)._replace(name=note.path) for note in found.rows], found.next
        )
    else:
        page = folder_page(store, here, request.GET.get("page", ""))
    return render_in(request, store, "folder", here=here, tree=tree(store, Folder(here)), page=page)


@route(NOTE, "note")
def note(request: HttpRequest, pk: int, note_id: str) -> HttpResponse:
    store = get_store(request, pk)
    if not (found := store.notes.filter(public_id=note_id).first()):
        return HttpResponseRedirect(url("note_history", pk, note_id))
    latest = activity.described(list(store.versions.filter(public_id=found.version_id).only("pk")))
    lines = tree(store, found)
    return render_in(request, store, "note", note=found, here=found.path, tree=lines, latest=latest)
