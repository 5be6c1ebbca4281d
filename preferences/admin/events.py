from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from longmemory.console.access import acting
from longmemory.console.owners import USER, get_owner, owner_crumbs, render_tab
from longmemory.console.templatetags.console import stamp
from longmemory.console.views import confirm, paged, route, url
from preferences.events.search import events_behind
from preferences.events.services import delete_event
from preferences.models import Assertion


@route(f"{USER}events/", "events")
def events(request: HttpRequest, pk: int) -> HttpResponse:
    owner = get_owner(request, pk)
    behind = request.GET.get("behind", "").replace("\0", "")
    habit = (
        Assertion.objects.filter(person__owner=owner, public_id=behind).first() if behind else None
    )
    rows = events_behind(habit) if habit else owner.events.order_by("-occurred_at", "-id")
    page = paged(request, rows.prefetch_related("parts__person"))
    return render_tab(request, owner, "events", page=page, habit=habit)


@route(f"{USER}events/<slug:event_id>/delete/", "delete_event")
def delete(request: HttpRequest, pk: int, event_id: str) -> HttpResponse:
    owner = get_owner(request, pk)
    event = get_object_or_404(owner.events, public_id=event_id)
    return confirm(
        request,
        lambda: delete_event(actor=acting(request, owner.tenant_id), event=event),
        title="Delete this event?",
        about="It is gone for good, and so is a habit that can't be inferred without it.",
        affected=[f"{stamp(event.occurred_at)} · {event.kind} · {event.text[:500]}"],
        button="Delete",
        crumbs=owner_crumbs(owner),
        back=url("events", pk),
        done="The event is deleted.",
    )
