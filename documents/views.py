from typing import Any, cast

import django_filters
from django.db.models import QuerySet
from django.http import QueryDict
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from documents import serializers, services, uploads
from documents.models import DOCUMENT_ID, Collection, Document
from documents.readers.formats import File
from documents.readers.limits import FILE_BYTES, MB
from longmemory.core.http.bodies import JsonParser
from longmemory.core.http.filters import FieldFilter
from longmemory.core.http.serializers import represented, validated
from longmemory.tenants.api import TenantViewSet
from longmemory.tenants.owners import check_name
from longmemory.tenants.serializers import AnyOwner, Name

FILES_A_CALL = 4  # of the largest size
USER_ID = OpenApiParameter("user_id", description="Only this user's own documents.")


class DocumentFilters(django_filters.FilterSet):
    knowledge_base = FieldFilter("collection__name", reader=Name(), help_text="Only in this one.")
    name = FieldFilter(reader=serializers.DocumentName(), help_text="Only of exactly this name.")


@extend_schema_view(
    list=extend_schema(
        operation_id="list_documents", description="Documents, newest first.", parameters=[USER_ID]
    ),
    retrieve=extend_schema(operation_id="get_document", description="Describe one document."),
)
class DocumentViewSet(ListModelMixin, RetrieveModelMixin, TenantViewSet):
    queryset = Document.objects.select_related("collection__owner").order_by("-id")
    serializer_class = serializers.DocumentSummary
    filterset_class = DocumentFilters
    parser_classes = [JsonParser, MultiPartParser]
    tenant_field = "collection__tenant"
    id_kind = DOCUMENT_ID
    not_found = "Document not found."

    @property
    def body_limit(self) -> int:  # type: ignore[override]
        is_form = self.request.content_type.lower().startswith(MultiPartParser.media_type)
        return FILE_BYTES * (FILES_A_CALL if is_form else 1) + MB

    @property
    def bulk(self) -> bool:  # type: ignore[override]
        return self.action == "create"  # Even a small PDF can take seconds.

    def get_queryset(self) -> QuerySet[Document]:
        documents = super().get_queryset()
        if name := self.owner_in_query(AnyOwner):
            owner = {
                "collection__owner__tenant": self.actor.tenant_id,
                "collection__owner__name": name,
            }
            return documents.filter(**owner)
        return documents

    @extend_schema(
        operation_id="upload_documents",
        request={
            "application/json": serializers.TextUpload,
            "multipart/form-data": serializers.FileUpload,
        },
        responses={200: serializers.UploadResult},
    )
    def create(self, request: Request) -> Response:
        """Upload files or a text. Each replaces its namesake. If one fails, none is kept."""
        given, files = self.read_upload()
        stored = services.upload_documents(
            actor=self.actor,
            files=files,
            knowledge_base=given.get("knowledge_base"),
            owner_name=given["user_id"],
            metadata=given.get("metadata"),
        )
        documents = [
            represented(serializers.DocumentSummary, document) | {"replaced": replaced}
            for document, replaced in stored
        ]
        return Response({"documents": documents})

    def read_upload(self) -> tuple[dict[str, Any], list[File]]:
        if self.request.stream and isinstance(self.request.data, QueryDict):
            given = validated(serializers.FileUpload, uploads.as_json(self.request.data))
            encoding = given.get("encoding")
            return given, [File(f.name, f.read(), encoding=encoding) for f in given["file"]]
        given = self.body(serializers.TextUpload)
        cast(dict, self.request.data).clear()  # The text may take 100 MB, so no copy is kept.
        return given, [File.from_text(given["name"], given.pop("text"))]

    @extend_schema(operation_id="delete_document", responses={200: serializers.DeletedDocument})
    def destroy(self, request: Request, **url: Any) -> Response:
        """Delete a document and its passages for good."""
        document = self.get_object()
        services.delete_document(actor=self.actor, document=document)
        return Response({"id": document.public_id, "deleted": True})

    @extend_schema(operation_id="list_passages", responses=serializers.DocumentPassage(many=True))
    @action(detail=True, filterset_class=None)
    def passages(self, request: Request, **url: Any) -> Response:
        """A document's text as it was read, in order."""
        page = self.paginate_queryset(self.get_object().passages.order_by("id"))
        return self.get_paginated_response(serializers.DocumentPassage(page, many=True).data)


@extend_schema_view(
    list=extend_schema(operation_id="list_knowledge_bases", description="Knowledge bases by name.")
)
class KnowledgeBaseViewSet(ListModelMixin, TenantViewSet):
    queryset = Collection.objects.knowledge_bases().order_by("name")
    serializer_class = serializers.KnowledgeBase
    lookup_field = lookup_url_kwarg = "name"

    @extend_schema(
        operation_id="delete_knowledge_base", responses={200: serializers.DeletedKnowledgeBase}
    )
    def destroy(self, request: Request, name: str) -> Response:
        """Delete a knowledge base and all its documents for good."""
        deleted = services.delete_knowledge_base(actor=self.actor, name=check_name(name))
        return Response({"name": name, "documents": deleted, "deleted": True})
