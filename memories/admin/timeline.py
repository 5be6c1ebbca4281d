"""A user's memories, on a timeline."""

from typing import Any

from django import forms
from django.db.models import Case, QuerySet, When
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from longmemory.console.access import acting, visible
from longmemory.console.forms import DateInput, Prose, TimeInput, as_request, checked
from longmemory.console.lookups import containing
from longmemory.console.owners import USER, get_owner, owner_crumbs, render_tab
from longmemory.console.views import (
    confirm,
    counted,
    form_page,
    paged,
    posted,
    route,
    url,
    way_back,
)
from longmemory.core import clock
from longmemory.core.errors import Invalid
from longmemory.tenants.models import Owner
from memories.admin.browser import NOTE
from memories.api.save import save
from memories.api.search import search
from memories.api.serializers.memories import SaveRequest
from memories.api.serializers.search import SearchRequest
from memories.models import Note
from memories.notes.copies import correct_memory
from memories.notes.redaction import forget_memory
from memories.notes.services import change_note
from stores.admin.stores import crumbs
from stores.models import Store

BEST = 200  # The most that a search answers.


class MemoryForm(forms.Form):
    text = Prose(label="What to remember")
    topic = forms.CharField(required=False, help_text="Its folder. By default, notes.")
    occurred_at = forms.DateTimeField(
        label="When it happened (UTC)",
        required=False,
        widget=TimeInput,
        help_text="By default, now.",
    )
    expires_at = forms.DateField(
        label="Leaves search after (UTC)", required=False, widget=DateInput
    )
    pinned = forms.BooleanField(label="Pin it, so that it is in every search", required=False)


@route(USER, "user")
def timeline(request: HttpRequest, pk: int) -> HttpResponse:
    owner, query = get_owner(request, pk), request.GET.get("q", "").strip()
    notes = Note.objects.filter(store__owner=owner).order_by("-occurred_at", "-id")
    notes, is_cut = matching(request, owner, notes, query) if query else (notes, False)
    if "pinned" in request.GET:
        notes = notes.filter(pinned=True)
    page = paged(request, notes)
    return render_tab(
        request,
        owner,
        "memories",
        page=page,
        words=query.split(),
        now=clock.now(),
        best=is_cut and BEST,
    )


def matching(
    request: HttpRequest, owner: Owner, notes: QuerySet[Note], text: str
) -> tuple[QuerySet[Note], bool]:
    """Those that hold the text, then the search's matches, best first; and whether it has more.

    The search joins word forms. The plain comparison finds fragments and expired memories.
    """
    body = {
        "user_id": owner.name,
        "query": text,
        "limit": 0,
        "memories": BEST,
        "accuracy": "standard",
    }
    result = search(actor=acting(request, owner.tenant_id), request=checked(SearchRequest, body))
    found = [memory["id"] for memory in result["memories"] if memory["relevance"]["matched"]]
    ranks = [When(public_id=note_id, then=BEST - place) for place, note_id in enumerate(found)]
    exact = Case(When(containing("content", text), then=BEST + 1), default=0)
    ranked = notes.annotate(rank=exact + Case(*ranks, default=0)).filter(rank__gt=0)
    return ranked.order_by("-rank", "-id"), len(found) == BEST


def remember(request: HttpRequest, tenant_id: int, name: str, memory: dict[str, Any]) -> None:
    if not memory["text"].strip():
        raise Invalid("Write something to remember.", field="text")
    given = checked(SaveRequest, {"user_id": name, "memories": [memory]})
    save(actor=acting(request, tenant_id), **given)


@route(f"{USER}memories/add/", "add_memory")
def add(request: HttpRequest, pk: int) -> HttpResponse:
    owner = get_owner(request, pk)
    return form_page(
        request,
        MemoryForm(data=posted(request)),
        lambda data: remember(request, owner.tenant_id, owner.name, as_request(data)),
        title="Add a memory",
        crumbs=owner_crumbs(owner),
        back=url("user", pk),
        done="The memory is saved.",
    )


@route(f"{NOTE}pin/", "pin")
@require_POST
def pin(request: HttpRequest, pk: int, note_id: str) -> HttpResponse:
    store = get_object_or_404(visible(request, Store), pk=pk)
    note = get_object_or_404(store.notes, public_id=note_id)
    change = correct_memory if store.owner_id else change_note
    change(actor=acting(request, store.tenant_id), note=note, pinned="pin" in request.POST)
    return HttpResponseRedirect(way_back(request, url("note", pk, note_id)))


@route(f"{NOTE}forget/", "forget")
def forget(request: HttpRequest, pk: int, note_id: str) -> HttpResponse:
    store = get_object_or_404(visible(request, Store).exclude(owner=None), pk=pk)
    kept = store.versions.filter(note_id=note_id, redacted_at=None)
    newest = get_object_or_404(kept.filter(content__isnull=False).order_by("-id")[:1])
    versions = counted(kept.count(), "version")
    return confirm(
        request,
        lambda: forget_memory(actor=acting(request, store.tenant_id), note_id=note_id),
        title="Forget this memory?",
        about=f"It is deleted, and its text is wiped from {versions} in history.",
        affected=[str(newest.content)[:500]],
        button="Forget",
        crumbs=crumbs(store),
        back=url("user", store.owner_id),
        done="The memory is forgotten.",
    )
