"""Knowledge bases, users' own documents, and their passages."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from documents import services
from documents.models import DEFAULT_KNOWLEDGE_BASE, Collection, Document
from documents.readers.formats import FORMATS, File
from documents.readers.limits import FILE_BYTES
from longmemory.console.access import acting, tenants_of, visible
from longmemory.console.forms import InTenant
from longmemory.console.options import ServiceAdmin
from longmemory.console.owners import USER, get_owner, owner_crumbs, render_tab
from longmemory.console.views import (
    Link,
    confirm,
    counted,
    explaining,
    paged,
    posted,
    render,
    route,
    url,
)
from longmemory.core.errors import DomainError, Invalid

BASES = Link("Knowledge bases", "/admin/knowledge/")
UPLOADS = {"accept": ",".join(FORMATS), "largest": FILE_BYTES}


class UploadForm(InTenant):
    knowledge_base = forms.CharField(
        initial=DEFAULT_KNOWLEDGE_BASE, strip=False, help_text="It is made if it doesn't exist yet."
    )


@admin.register(Collection)
class KnowledgeBaseAdmin(ServiceAdmin):
    prefix, noun = "knowledge/", "knowledge base"
    about = "Documents that every user's search can draw on, such as policies and manuals."
    list_display = ["name", "tenant", "documents", "passages", "created"]
    search_fields = ordering = ["name"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return Collection.objects.knowledge_bases().filter(tenant__in=tenants_of(request))

    def documents(self, base: Any) -> str:
        return f"{base.document_count:,}"

    def passages(self, base: Any) -> str:
        return f"{base.passage_count:,}"

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """A knowledge base is made by its first upload."""
        form = UploadForm(request, data=posted(request), initial=request.GET.dict())
        if form.is_valid():
            data = form.cleaned_data
            return receive(request, data["tenant"].pk, knowledge_base=data["knowledge_base"])
        if form.is_bound:
            return refused(Invalid("Choose a tenant and name a knowledge base first."))
        return render(request, "upload", title="Upload files", crumbs=[BASES], form=form, **UPLOADS)

    def change_view(self, request: HttpRequest, object_id: Any, *args: Any, **kwargs: Any) -> Any:
        base = self.get_row(request, object_id, self.has_view_permission)
        documents = base.documents.filter(name__icontains=request.GET.get("q", "")[:255])
        page = paged(request, documents.order_by("-id"))
        return render(request, "base", title=base.name, crumbs=[BASES], base=base, page=page)

    def describe_deletion(self, request: HttpRequest, row: Any) -> tuple[str, dict[str, int]]:
        counts = {"documents": row.document_count, "passages": row.passage_count}
        return "Its documents leave search at once, and can't be brought back.", counts

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        services.delete_knowledge_base(actor=acting(request, obj.tenant_id), name=obj.name)


@route(f"{USER}documents/", "own_documents")
def own_documents(request: HttpRequest, pk: int) -> HttpResponse:
    owner = get_owner(request, pk)
    if request.method == "POST":
        return receive(request, owner.tenant_id, owner_name=owner.name)
    page = paged(request, Document.objects.filter(collection__owner=owner).order_by("-id"))
    return render_tab(request, owner, "documents", page=page, **UPLOADS)


def receive(request: HttpRequest, tenant_id: int, **place: Any) -> HttpResponse:
    """The page sends one file at a time, so that a bad one doesn't cost the others."""
    files = [File(file.name or "", file.read()) for file in request.FILES.getlist("file")]
    try:
        with explaining():
            stored = services.upload_documents(
                actor=acting(request, tenant_id), files=files, **place
            )
    except DomainError as error:
        return refused(error)
    document, replaced = stored[0]
    notes = [
        counted(document.passage_count, "passage"),
        *["replaced a file of that name"] * replaced,
    ]
    if blank := len(document.pages_without_text):
        notes.append(f"{counted(blank, 'page')} had no text")
    return JsonResponse({"message": ", ".join(notes), "url": url("document", document.public_id)})


def refused(error: DomainError) -> HttpResponse:
    return JsonResponse({"error": {"message": error.message}}, status=error.status)


def get_document(request: HttpRequest, document_id: str) -> Document:
    placed = visible(request, Document, "collection__tenant")
    return get_object_or_404(placed.select_related("collection__owner"), public_id=document_id)


def crumbs(document: Document) -> list[Link]:
    if owner := document.collection.owner:
        return [*owner_crumbs(owner), Link("Documents", url("own_documents", owner.pk))]
    return [
        BASES,
        Link(
            str(document.collection.name),
            url("documents_collection_change", document.collection_id),
        ),
    ]


@route("knowledge/documents/<slug:document_id>/", "document")
def document(request: HttpRequest, document_id: str) -> HttpResponse:
    found = get_document(request, document_id)
    page = paged(request, found.passages.order_by("id"))
    return render(
        request, "document", title=found.name, crumbs=crumbs(found), document=found, page=page
    )


@route("knowledge/documents/<slug:document_id>/delete/", "delete_document")
def delete_document(request: HttpRequest, document_id: str) -> HttpResponse:
    found = get_document(request, document_id)
    actor, trail = acting(request, found.collection.tenant_id), crumbs(found)
    is_last = found.collection.name and found.collection.documents.count() == 1
    return confirm(
        request,
        lambda: services.delete_document(actor=actor, document=found),
        title="Delete this document?",
        about="It leaves search at once, and can't be brought back.",
        affected=[f"{found.name}: {counted(found.passage_count, 'passage')}"],
        button="Delete",
        crumbs=trail,
        back=BASES.url if is_last else trail[-1].url,  # A knowledge base goes with its last.
        done="The document is deleted.",
    )
