"""Knowledge bases, users' own documents, and their passages."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from documents import services
from documents.models import DEFAULT_KNOWLEDGE_BASE, Collection, Document
from documents.readers.formats import FORMATS, File
from documents.readers.limits import FILE_BYTES
from longmemory.console.access import acting, visible
from longmemory.console.forms import InTenant
from longmemory.console.lists import ConsoleList, link
from longmemory.console.pages import users
from longmemory.console.views import (
    Link,
    bind,
    confirm,
    confirm_each,
    counted,
    explaining,
    paged,
    render,
    url,
)
from longmemory.core.errors import DomainError, Invalid

BASES = Link("Knowledge bases", "/admin/knowledge/")
UPLOADS = {"accept": ",".join(FORMATS), "largest": FILE_BYTES}


class UploadForm(InTenant):
    knowledge_base = forms.CharField(
        initial=DEFAULT_KNOWLEDGE_BASE, strip=False, help_text="It is made if it doesn't exist yet."
    )


def knowledge_bases(request: HttpRequest) -> Any:
    return visible(request, Collection).knowledge_bases()  # type: ignore[attr-defined]


def delete_bases(request: HttpRequest, bases: QuerySet[Any]) -> HttpResponse:
    return confirm_each(
        request,
        bases,
        lambda base: services.delete_knowledge_base(
            actor=acting(request, base.tenant_id), name=base.name
        ),
        lambda base: f"{base.name}: {counted(base.document_count, 'document')}",
        title="Delete for good?",
        about="A knowledge base takes all its documents and passages with it.",
        button="Delete",
        crumbs=[BASES],
        back=BASES.url,
        done="Deleted.",
    )


@admin.register(Collection)
class KnowledgeBaseList(ConsoleList):
    title, noun = BASES.text, "knowledge base"
    about = "Documents that every user's search can draw on, such as policies and manuals."
    add = ("Upload files", "upload")
    list_display = ["base", "tenant", "documents", "passages", "created"]
    search_fields = ["name"]
    ordering = ["name"]
    actions = ["delete"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return knowledge_bases(request)

    @admin.display(description="name", ordering="name")
    def base(self, base: Any) -> str:
        return link(base.name, url("base", base.pk))

    def documents(self, base: Any) -> str:
        return f"{base.document_count:,}"

    def passages(self, base: Any) -> str:
        return f"{base.passage_count:,}"

    @admin.action(description="Delete selected knowledge bases")
    def delete(self, request: HttpRequest, bases: QuerySet[Any]) -> HttpResponse:
        return delete_bases(request, bases)


def base(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(knowledge_bases(request), pk=pk)
    documents = found.documents.filter(name__icontains=request.GET.get("q", "")[:255])
    page = paged(request, documents.order_by("-id"))
    return render(request, "base", title=found.name, crumbs=[BASES], base=found, page=page)


def delete_base(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(bases := knowledge_bases(request).filter(pk=pk))
    return delete_bases(request, bases)


def own_documents(request: HttpRequest, pk: int) -> HttpResponse:
    owner = users.get_owner(request, pk)
    if request.method == "POST":
        return receive(request, owner.tenant_id, owner_name=owner.name)
    page = paged(request, Document.objects.filter(collection__owner=owner).order_by("-id"))
    return users.render_tab(request, owner, "documents", page=page, **UPLOADS)


def upload(request: HttpRequest) -> HttpResponse:
    form = bind(request, UploadForm, request=request, initial=request.GET.dict())
    if form.is_valid():
        data = form.cleaned_data
        return receive(request, data["tenant"].pk, knowledge_base=data["knowledge_base"])
    if form.is_bound:
        return refused(Invalid("Choose a tenant and name a knowledge base first."))
    return render(request, "upload", title="Upload files", crumbs=[BASES], form=form, **UPLOADS)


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
    notes = [counted(document.passage_count, "passage"), *["replaced its namesake"] * replaced]
    if blank := len(document.pages_without_text):
        notes.append(f"{counted(blank, 'page')} had no text")
    return JsonResponse({"message": ", ".join(notes), "url": url("document", document.public_id)})


def refused(error: DomainError) -> HttpResponse:
    return JsonResponse({"error": {"message": error.message}}, status=error.status)


def get_document(request: HttpRequest, document_id: str) -> Document:
    placed = visible(request, Document).exclude(collection__name=None, collection__owner=None)
    return get_object_or_404(placed.select_related("collection__owner"), public_id=document_id)


def crumbs(document: Document) -> list[Link]:
    if owner := document.collection.owner:
        return [*users.crumbs(owner), Link("Documents", url("own_documents", owner.pk))]
    return [BASES, Link(str(document.collection.name), url("base", document.collection_id))]


def document(request: HttpRequest, document_id: str) -> HttpResponse:
    found = get_document(request, document_id)
    page = paged(request, found.passages.order_by("id"), 20)
    return render(
        request, "document", title=found.name, crumbs=crumbs(found), document=found, page=page
    )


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
