"""What a user's memories suggest holds now, and what each replaced."""

from typing import Any

from django.db.models import OuterRef, Q, Subquery
from django.http import HttpRequest, HttpResponse

from longmemory.console.owners import USER, get_owner, render_tab
from longmemory.console.views import paged, route
from longmemory.core import clock
from longmemory.search.facts import current_facts
from memories.models import Note, Version

REPLACED_SHOWN = 5


@route(f"{USER}facts/", "facts")
def facts(request: HttpRequest, pk: int) -> HttpResponse:
    owner = get_owner(request, pk)
    guesses = current_facts(owner.store.scope_id) if hasattr(owner, "store") else []
    found = {fact.ref: fact for fact in guesses}
    # A save's `replaces` deleted the old note, so its text is only in history.
    ended = Version.objects.filter(
        store=OuterRef("store"), note_id=OuterRef("replaces"), content__isnull=False
    )
    notes: Any = (
        Note.objects.filter(Q(pk__in=found) | Q(replaces__isnull=False), store__owner=owner)
        .exclude(expires_at__lt=clock.now())
        .annotate(replaced_text=Subquery(ended.order_by("-id").values("content")[:1]))
    )
    page = paged(request, notes.order_by("-occurred_at", "-id"))
    guessed = [(note, found[note.pk]) for note in page.rows if note.pk in found]
    older = Note.objects.in_bulk([ref for _, f in guessed for ref in f.replaced[:REPLACED_SHOWN]])
    for note, fact in guessed:
        note.area, note.outdates = fact.area, [older[r] for r in fact.replaced if r in older]
    return render_tab(request, owner, "facts", page=page)
