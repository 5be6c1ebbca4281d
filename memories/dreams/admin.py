"""The list of dreams, and the page where a person reviews what one found."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404

from longmemory.console.access import acting, visible
from longmemory.console.views import (
    Link,
    confirm,
    counted,
    form_page,
    paged,
    posted,
    render,
    route,
    url,
    way_back,
)
from longmemory.core.errors import Conflict
from memories.dreams import findings, services
from memories.dreams.models import Dream, Finding
from memories.dreams.review import with_notes
from stores.admin.stores import crumbs, get_store
from stores.models import Store

DREAM = "dreams/<int:pk>/"
DREAMS = Link("Dreams", "/admin/dreams/")


class DreamForm(forms.Form):
    in_place = forms.BooleanField(
        required=False,
        label="Change this store in place",
        help_text="Each change can be undone. Otherwise the result is a new store.",
    )


def get_dream(request: HttpRequest, pk: int) -> Dream:
    return get_object_or_404(visible(request, Dream), pk=pk)


@route("dreams/", "dreams")
def dream_list(request: HttpRequest) -> HttpResponse:
    dreams = visible(request, Dream).filter(archived_at=None).order_by("-created_at", "-id")
    page = paged(request, dreams)
    stores = visible(request, Store).filter(public_id__in=[each.input_id for each in page.rows])
    names = dict(stores.values_list("public_id", "name"))
    questions = Finding.objects.filter(dream__in=page.rows, status=Finding.Status.OPEN)
    counts = dict(questions.values_list("dream").annotate(Count("pk")))
    rows = [(each, names.get(each.input_id), counts.get(each.pk)) for each in page.rows]
    return render(request, "dreams/list", title="Dreams", page=page, rows=rows)


@route("stores/<int:pk>/dream/", "start_dream")
def start(request: HttpRequest, pk: int) -> HttpResponse:
    store = get_store(request, pk)
    actor = acting(request, store.tenant_id)

    def perform(data: dict[str, Any]) -> HttpResponse:
        dream = services.create_dream(actor=actor, store_id=store.public_id, **data)
        return HttpResponseRedirect(url("dream", dream.pk))

    return form_page(
        request,
        DreamForm(posted(request)),
        perform,
        title="Tidy this store?",
        about="A dream merges notes that say the same, drops expired ones, and asks you about "
        "those that seem to conflict.",
        button="Start a dream",
        crumbs=crumbs(store),
        back=url("store", store.pk),
        done="The dream has started.",
    )


@route(DREAM, "dream")
def review(request: HttpRequest, pk: int) -> HttpResponse:
    dream = get_dream(request, pk)
    found = findings.findings_of(dream)
    counts = found.aggregate(
        questions=Count("pk", filter=Q(is_question=True)),
        changes=Count("pk", filter=Q(is_question=False)),
        applied=Count("pk", filter=Q(status=Finding.Status.APPLIED)),
    )
    tab = request.GET.get("tab", "questions" if counts["questions"] else "changes")
    page = paged(request, found.filter(is_question=tab == "questions").order_by("id"))
    return render(
        request,
        "dreams/review",
        title="Dream",
        crumbs=[DREAMS],
        dream=dream,
        store=visible(request, Store).filter(public_id=dream.output_id).first(),
        counts=counts,
        tab=tab,
        page=page,
        rows=with_notes(page.rows),
    )


@route(f"{DREAM}findings/<slug:finding_id>/", "settle")
def settle(request: HttpRequest, pk: int, finding_id: str) -> HttpResponse:
    dream = get_dream(request, pk)
    finding = get_object_or_404(findings.findings_of(dream), public_id=finding_id)
    actor = acting(request, dream.tenant_id)
    if "undo" in request.POST:
        findings.undo_finding(actor=actor, finding=finding)
    elif "keep" in request.POST:
        findings.settle_finding(actor=actor, finding=finding, keep=request.POST["keep"] or None)
    return HttpResponseRedirect(f"{way_back(request, url('dream', pk))}#{finding.public_id}")


@route(f"{DREAM}cancel/", "cancel_dream")
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    dream = get_dream(request, pk)
    if request.method == "POST":
        services.cancel_dream(actor=acting(request, dream.tenant_id), dream=dream)
        messages.success(request, "The dream is canceled.")
    return HttpResponseRedirect(url("dream", pk))


@route(f"{DREAM}undo/", "undo_dream")
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    dream = get_dream(request, pk)
    applied = findings.findings_of(dream).filter(status=Finding.Status.APPLIED)

    def perform() -> None:
        if left := findings.undo_dream(actor=acting(request, dream.tenant_id), dream=dream):
            raise Conflict(
                f"Undone, except for {counted(len(left), 'change')}: "
                "a note has been edited since, its path is taken, or its history is gone."
            )

    return confirm(
        request,
        perform,
        title="Undo this dream?",
        about="Deleted notes return and added ones go. Later dreams won't repeat these changes.",
        affected=[counted(applied.count(), "change")],
        button="Undo all",
        harmless=True,
        crumbs=[DREAMS],
        back=url("dream", pk),
        done="The dream is undone.",
    )
