from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema, extend_schema_view
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from longmemory.core.errors import NotFound
from longmemory.core.http.serializers import Strict, validated
from longmemory.tenants.api import TenantViewSet
from memories.models import NOTE_ID, VERSION_ID, Note, Version
from memories.notes.api import serializers
from memories.notes.api.filters import VersionFilters
from memories.notes.api.pagination import FolderPagination, TextPagination
from memories.notes.api.serializers import NoteResult, ViewQuery
from memories.notes.history import VERSION_NOT_FOUND, restore_version
from memories.notes.redaction import redact_version
from memories.notes.services import NOTE_NOT_FOUND, Draft, change_note, create_notes, delete_note
from stores.filters import from_anthropic_sdk
from stores.models import STORE_ID, Store
from stores.services import STORE_NOT_FOUND
from stores.views import STORE_BODY_LIMIT


class InStoreViewSet(ListModelMixin, RetrieveModelMixin, TenantViewSet):
    """Rows of the store that the URL names, with their texts only in the full view."""

    body_limit = STORE_BODY_LIMIT
    queryset: QuerySet[Any]
    full = False

    def initial(self, request: Request, *args: Any, **url: Any) -> None:
        super().initial(request, *args, **url)
        default = "full" if self.action == "retrieve" else "basic"
        self.full = self.query(ViewQuery).get("view", default) == "full"
        STORE_ID.check(url["memory_store_id"], "memory_store_id")
        if self.lookup_url_kwarg in url:
            self.id_kind.check(url[self.lookup_url_kwarg], self.lookup_url_kwarg)

    def query(self, kind: type[Serializer]) -> Any:
        return validated(kind, self.request.query_params.dict())

    @cached_property
    def store(self) -> Store:
        store_id = self.kwargs["memory_store_id"]
        for store in Store.objects.filter(public_id=store_id, tenant=self.actor.tenant_id):
            return store
        raise NotFound(STORE_NOT_FOUND)

    def get_queryset(self) -> QuerySet[Any]:
        if getattr(self, "swagger_fake_view", False):
            return self.queryset.none()
        rows = self.queryset.filter(store=self.store)
        return rows if self.full else rows.defer("content")

    def get_object(self) -> Any:
        rows = self.queryset.order_by().filter(store=self.store)
        for row in rows.filter(public_id=self.kwargs[self.lookup_url_kwarg]):
            row.store = self.store
            return row
        raise NotFound(self.not_found)

    def get_serializer_context(self) -> dict[str, Any]:
        sdk = self.request and from_anthropic_sdk(self.request)
        return {
            "store_id": self.kwargs.get("memory_store_id"),
            "full": self.full,
            "authors": serializers.ANTHROPIC_AUTHORS if sdk else serializers.AUTHORS,
        }


@extend_schema_view(
    list=extend_schema(
        operation_id="list_notes",
        description="List a store's notes in path order and, with `depth=1`, its folders.",
        parameters=[serializers.NoteListQuery],
        responses=PolymorphicProxySerializer(
            "NoteOrFolder",
            {"memory": NoteResult, "memory_prefix": serializers.FolderResult},
            resource_type_field_name="type",
            many=True,
        ),
    ),
    retrieve=extend_schema(
        operation_id="get_note", description="Read a note.", parameters=[ViewQuery]
    ),
)
class NoteViewSet(InStoreViewSet):
    queryset = Note.objects.all()
    serializer_class = NoteResult
    pagination_class = FolderPagination
    id_kind = NOTE_ID
    lookup_url_kwarg = "memory_id"
    not_found = NOTE_NOT_FOUND

    @extend_schema(
        operation_id="create_note",
        parameters=[ViewQuery],
        request=serializers.NewNote,
        responses={200: NoteResult},
    )
    def create(self, request: Request, **url: Any) -> Response:
        """Write a note at a free path."""
        draft = Draft(**self.body(serializers.NewNote))
        (note,) = create_notes(actor=self.actor, store=self.store, drafts=[draft])
        return Response(self.get_serializer(note).data)

    @extend_schema(
        operation_id="update_note", parameters=[ViewQuery], request=serializers.NoteChange
    )
    def change(self, request: Request, **url: Any) -> Response:
        """Change a note's text or path. A retry of a change that landed is safe."""
        given = self.body(serializers.NoteChange)
        note = change_note(actor=self.actor, note=self.get_object(), **given)
        return Response(self.get_serializer(note).data)

    @extend_schema(
        operation_id="delete_note",
        parameters=[serializers.NoteDeleteQuery],
        responses={200: serializers.DeletedNote},
    )
    def destroy(self, request: Request, **url: Any) -> Response:
        """Delete a note. Its versions stay."""
        expected = self.query(serializers.NoteDeleteQuery).get("expected_content_sha256")
        delete_note(actor=self.actor, note=(note := self.get_object()), expected_sha256=expected)
        return Response(serializers.DeletedNote(note).data)


@extend_schema_view(
    list=extend_schema(
        operation_id="list_versions",
        description="List the changes made in a store, newest first.",
        parameters=[ViewQuery],
    ),
    retrieve=extend_schema(
        operation_id="get_version", description="Read a version.", parameters=[ViewQuery]
    ),
)
class VersionViewSet(InStoreViewSet):
    queryset = Version.objects.order_by("-created_at", "-id")
    serializer_class = serializers.VersionResult
    filterset_class = VersionFilters
    pagination_class = TextPagination
    id_kind = VERSION_ID
    lookup_url_kwarg = "memory_version_id"
    not_found = VERSION_NOT_FOUND

    @extend_schema(operation_id="redact_version", request=None)
    @action(["POST"], detail=True)
    def redact(self, request: Request, **url: Any) -> Response:
        """Remove a past version's path, text, hash and size. It cannot be undone."""
        self.body(Strict)
        version = redact_version(actor=self.actor, version=self.get_object())
        return Response(self.get_serializer(version).data)

    @extend_schema(
        operation_id="restore_version",
        parameters=[ViewQuery],
        request=serializers.Conditional,
        responses=NoteResult,
    )
    @action(["POST"], detail=True)
    def restore(self, request: Request, **url: Any) -> Response:
        """Write a version back, with its path, as a new version, and answer the note."""
        given = self.body(serializers.Conditional)
        note = restore_version(actor=self.actor, version=self.get_object(), **given)
        return Response(NoteResult(note, context=self.get_serializer_context()).data)
