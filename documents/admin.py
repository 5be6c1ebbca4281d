"""Knowledge bases, users' own documents, and their passages."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404

from documents import services
from documents.models import DEFAULT_KNOWLEDGE_BASE, Collection, Document
from documents.readers.formats import FORMATS, File
from documents.readers.limits import FILE_BYTES, MB
from longmemory.console.access import acting, tenants_of, visible
from longmemory.console.forms import InTenant
from longmemory.console.lookups import containing, trimmed
from longmemory.console.options import ServiceAdmin
from longmemory.console.owners import USER, get_owner, owner_crumbs, render_tab
from longmemory.console.posts.uploads import receive
from longmemory.console.views import (
    Link,
    confirm,
    counted,
    paged,
    posted,
    render,
    route,
    url,
)
from longmemory.core.errors import Invalid

BASES = Link("Knowledge bases", "/admin/knowledge/")
HINT = f"{', '.join(FORMATS)}: up to {FILE_BYTES // MB} MB each. A file replaces one of its name."
UPLOADS = {"accept": ",".join(FORMATS), "largest": FILE_BYTES, "hint": HINT}


class UploadForm(InTenant):
    knowledge_base = forms.CharField(
        initial=DEFAULT_KNOWLEDGE_BASE, strip=False, help_text="It is made if it doesn't exist yet."
    )

    def place(self) -> dict[str, Any]:
        if not self.is_valid():
            raise Invalid("Choose a tenant and name a knowledge base first.")
        tenant, name = self.cleaned_data["tenant"], self.cleaned_data["knowledge_base"]
        known = Collection.objects.knowledge_bases().filter(tenant=tenant)
        return {"tenant_id": tenant.pk, "knowledge_base": trimmed(name, known)}


@admin.register(Collection)
class KnowledgeBaseAdmin(ServiceAdmin):
    prefix, noun = "knowledge/", "knowledge base"
    about = "Documents that every user's search can draw on, such as policies and manuals."
    list_display = ["label", "tenant", "documents", "passages", "created"]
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
        if "file" in request.FILES:
            return receive(request, lambda file: store(request, file, **form.place()))
        return render(request, "upload", title="Upload files", crumbs=[BASES], form=form, **UPLOADS)

    def change_view(self, request: HttpRequest, object_id: Any, *args: Any, **kwargs: Any) -> Any:
        base = self.get_row(request, object_id, self.has_view_permission)
        documents = base.documents.filter(containing("name", request.GET.get("q", "")))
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
    if "file" in request.FILES:
        place: dict[str, Any] = {"tenant_id": owner.tenant_id, "owner_name": owner.name}
        return receive(request, lambda file: store(request, file, **place))
    page = paged(request, Document.objects.filter(collection__owner=owner).order_by("-id"))
    return render_tab(request, owner, "documents", page=page, **UPLOADS)


def store(request: HttpRequest, file: Any, tenant_id: int, **place: Any) -> dict[str, str]:
    services.check_size(file.name, file.size)
    actor, files = acting(request, tenant_id), [File(file.name, file.read())]
    [(document, replaced)] = services.upload_documents(actor=actor, files=files, **place)
    notes = [
        counted(document.passage_count, "passage"),
        *["replaced a file of that name"] * replaced,
    ]
    if blank := len(document.pages_without_text):
        notes.append(f"{counted(blank, 'page')} had no text")
    return {"message": ", ".join(notes), "url": url("document", document.public_id)}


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

    def perform() -> HttpResponse | None:
        services.delete_document(actor=actor, document=found)
        is_gone = found.collection.name and not found.collection.documents.exists()
        return HttpResponseRedirect(BASES.url) if is_gone else None  # A base goes with its last.

    return confirm(
        request,
        perform,
        title="Delete this document?",
        about="It leaves search at once, and can't be brought back.",
        affected=[f"{found.name}: {counted(found.passage_count, 'passage')}"],
        button="Delete",
        crumbs=trail,
        back=trail[-1].url,
        done="The document is deleted.",
    )
