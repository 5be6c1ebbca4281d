"""A user's conversations, shown as chats, and importing more."""

from typing import Any

from django.db.models import OuterRef, Subquery
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from longmemory.console.access import acting
from longmemory.console.middleware import UPLOAD_MB
from longmemory.console.owners import USER, get_owner, owner_crumbs, render_tab
from longmemory.console.posts.uploads import receive
from longmemory.console.views import confirm, counted, paged, route, url
from longmemory.tenants.models import Owner
from memories.chat.conversations import forget_conversation, with_summary
from memories.imports.services import import_file
from memories.models import Conversation, Note

CONVERSATION = f"{USER}conversations/<slug:public_id>/"


def conversations_of(owner: Owner) -> Any:
    return with_summary(Conversation.objects.filter(store__owner=owner))


@route(f"{USER}conversations/", "conversations")
def conversations(request: HttpRequest, pk: int) -> HttpResponse:
    owner = get_owner(request, pk)
    if "file" in request.FILES:
        return receive(request, lambda file: import_export(request, owner, file))
    notes = Note.objects.filter(
        store=OuterRef("store"), conversation_id=OuterRef("conversation_id")
    )
    first = notes.order_by("occurred_at", "id").values(start=Left("content", 200))[:1]
    rows = conversations_of(owner).annotate(opening=Subquery(first))
    page = paged(request, rows.order_by("-created_at", "-id"))
    return render_tab(request, owner, "conversations", page=page, largest=UPLOAD_MB * 2**20)


def import_export(request: HttpRequest, owner: Owner, file: Any) -> dict[str, str]:
    actor = acting(request, owner.tenant_id)
    summary = import_file(actor=actor, owner_name=owner.name, file=file.file)
    return {"message": " ".join(summary.lines())}


@route(CONVERSATION, "chat")
def chat(request: HttpRequest, pk: int, public_id: str) -> HttpResponse:
    owner = get_owner(request, pk)
    conversation = get_object_or_404(conversations_of(owner), public_id=public_id)
    page = paged(request, conversation.notes, 100)
    return render_tab(request, owner, "chat", conversation=conversation, page=page)


@route(f"{CONVERSATION}forget/", "forget_conversation")
def forget(request: HttpRequest, pk: int, public_id: str) -> HttpResponse:
    owner = get_owner(request, pk)
    conversation = get_object_or_404(conversations_of(owner), public_id=public_id)
    actor, name = acting(request, owner.tenant_id), conversation.conversation_id
    return confirm(
        request,
        lambda: forget_conversation(actor=actor, owner_name=owner.name, conversation_id=name),
        title="Forget this conversation?",
        about="Its messages are deleted and wiped from history, even if the app sends them again.",
        affected=[f"{name}: {counted(conversation.message_count, 'message')}"],
        button="Forget",
        crumbs=owner_crumbs(owner),
        back=url("conversations", pk),
        done="The conversation is forgotten.",
    )
