from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.core.errors import NotFound
from longmemory.core.http.filters import FieldFilter, PeriodFilters
from longmemory.core.http.labels import LabelFilterText
from longmemory.tenants.api import TenantViewSet
from longmemory.tenants.serializers import OWNER_IN_QUERY, AnyOwner
from memories.api import openapi  # noqa: F401 - registers its extensions
from memories.api.save import details, save
from memories.api.serializers.memories import (
    Forgotten,
    MemoryChange,
    SavedMemory,
    SaveRequest,
    SaveResult,
    Topic,
)
from memories.chat.messages import Identifier
from memories.models import NOTE_ID, Note
from memories.notes.api.pagination import WholeStorePagination
from memories.notes.copies import correct_memory
from memories.notes.labels import filter_by_labels
from memories.notes.redaction import forget_memory
from memories.notes.saving import check_topic, move_to_topic
from memories.notes.search import under_topics
from memories.notes.services import NOTE_NOT_FOUND
from stores.models import Store
from stores.services import find_own_store


class MemoryFilters(PeriodFilters):
    topic = FieldFilter(reader=Topic(), method="by_topic", help_text="Only under this topic.")
    key = FieldFilter(reader=Identifier(allow_blank=False), help_text="Only the one with this key.")
    conversation_id = FieldFilter(
        reader=Identifier(allow_blank=False), help_text="Only this conversation's messages."
    )
    metadata = FieldFilter(
        reader=LabelFilterText(), method="by_metadata", help_text="Search's filter, as JSON."
    )

    def by_topic(self, notes: QuerySet[Note], name: str, topic: str) -> QuerySet[Note]:
        return notes.filter(under_topics([topic]))

    def by_metadata(self, notes: QuerySet[Note], name: str, wanted: Any) -> QuerySet[Note]:
        store = self.request.parser_context["view"].store
        return filter_by_labels(notes, [store.pk] if store else [], wanted)


@extend_schema_view(
    list=extend_schema(
        operation_id="list_memories",
        description="A user's memories, newest first.",
        parameters=[OWNER_IN_QUERY],
    ),
    retrieve=extend_schema(operation_id="get_memory", description="Read one memory."),
)
class MemoryViewSet(ListModelMixin, RetrieveModelMixin, TenantViewSet):
    queryset = (
        Note.objects.filter(store__owner__isnull=False)
        .select_related("store__owner")
        .order_by("-occurred_at", "-id")
    )
    serializer_class = SavedMemory
    filterset_class = MemoryFilters
    pagination_class = WholeStorePagination
    tenant_field = "store__owner__tenant"
    id_kind = NOTE_ID
    not_found = NOTE_NOT_FOUND

    @cached_property
    def store(self) -> Store | None:
        return find_own_store(self.actor.tenant_id, self.owner_in_query())

    def get_queryset(self) -> QuerySet[Note]:
        notes = super().get_queryset()
        if self.action == "list":
            return notes.filter(store=self.store) if self.store else notes.none()
        name = self.owner_in_query(AnyOwner)
        return notes.filter(store__owner__name=name) if name else notes

    @extend_schema(operation_id="save", request=SaveRequest, responses={200: SaveResult})
    def create(self, request: Request) -> Response:
        """Save memories, messages, preferences and events. A retry saves nothing twice."""
        given = self.body(SaveRequest)
        given.pop("reply", None)
        return Response(save(actor=self.actor, **given))

    @extend_schema(operation_id="update_memory", request=MemoryChange)
    def partial_update(self, request: Request, **url: Any) -> Response:
        """Correct a memory. What is left out stays, and the old text stays in history."""
        given, note = self.body(MemoryChange), self.get_object()
        if given["user_id"] not in (None, note.store.owner.name):
            raise NotFound(self.not_found)
        check_topic(note.store, given.get("topic", ""))
        note = correct_memory(
            actor=self.actor,
            note=note,
            path=move_to_topic(note, given["topic"]) if "topic" in given else None,
            content=given.get("text"),
            **details(given, given.get("timezone")),
        )
        return Response(SavedMemory(note).data)

    @extend_schema(operation_id="forget_memory", responses={200: Forgotten})
    def destroy(self, request: Request, **url: Any) -> Response:
        """Forget a memory: delete it and its copies, and redact their history."""
        note_id = NOTE_ID.check(url["id"], "id")
        forget_memory(actor=self.actor, note_id=note_id, owner_name=self.owner_in_query(AnyOwner))
        return Response({"id": note_id, "deleted": True})
