from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.core.errors import NotFound
from longmemory.core.http.serializers import Strict
from longmemory.tenants.api import TenantViewSet
from memories.dreams import findings, serializers, services
from memories.dreams.filters import DreamFilters, FindingFilters
from memories.dreams.models import DREAM_ID, FINDING_ID, Dream, Finding


@extend_schema_view(
    list=extend_schema(operation_id="list_dreams", description="List dreams, newest first."),
    retrieve=extend_schema(operation_id="get_dream", description="Read a dream, archived or not."),
)
class DreamViewSet(ListModelMixin, RetrieveModelMixin, TenantViewSet):
    queryset = Dream.objects.order_by("-created_at", "-id")
    serializer_class = serializers.DreamResult
    filterset_class = DreamFilters
    id_kind = DREAM_ID
    lookup_url_kwarg = "dream_id"
    not_found = services.DREAM_NOT_FOUND

    @extend_schema(
        operation_id="create_dream",
        request=serializers.NewDream,
        responses={200: serializers.DreamResult},
    )
    def create(self, request: Request) -> Response:
        """Start tidying a store in the background, into a new store or in place."""
        dream = services.create_dream(actor=self.actor, **self.body(serializers.NewDream))
        return Response(self.get_serializer(dream).data)

    @extend_schema(operation_id="cancel_dream", request=None)
    @action(["POST"], detail=True)
    def cancel(self, request: Request, **url: Any) -> Response:
        """Stop a pending or running dream. What it has written stays."""
        self.body(Strict)
        dream = services.cancel_dream(actor=self.actor, dream=self.get_object())
        return Response(self.get_serializer(dream).data)

    @extend_schema(operation_id="archive_dream", request=None)
    @action(["POST"], detail=True)
    def archive(self, request: Request, **url: Any) -> Response:
        """Hide an ended dream from the list."""
        self.body(Strict)
        dream = services.archive_dream(actor=self.actor, dream=self.get_object())
        return Response(self.get_serializer(dream).data)

    @extend_schema(operation_id="undo_dream", request=None, responses=serializers.UndoneDream)
    @action(["POST"], detail=True, bulk=True)
    def undo(self, request: Request, **url: Any) -> Response:
        """Undo every applied finding of an ended dream. A retry is safe."""
        self.body(Strict)
        left = findings.undo_dream(actor=self.actor, dream=self.get_object())
        return Response(serializers.UndoneDream({"not_undone": left}).data)


@extend_schema_view(
    list=extend_schema(
        operation_id="list_findings", description="List what a dream changed, and what it asks."
    )
)
class FindingViewSet(ListModelMixin, TenantViewSet):
    queryset = Finding.objects.none()
    serializer_class = serializers.FindingResult
    filterset_class = FindingFilters
    id_kind = FINDING_ID
    lookup_url_kwarg = "finding_id"
    not_found = findings.FINDING_NOT_FOUND

    def get_queryset(self) -> QuerySet[Finding]:
        if getattr(self, "swagger_fake_view", False):
            return self.queryset
        dream_id = DREAM_ID.check(self.kwargs["dream_id"], "dream_id")
        for dream in Dream.objects.filter(public_id=dream_id, tenant=self.actor.tenant_id):
            return findings.findings_of(dream).order_by("id")
        raise NotFound(services.DREAM_NOT_FOUND)

    @extend_schema(operation_id="settle_finding", request=serializers.Settlement)
    def change(self, request: Request, **url: Any) -> Response:
        """Keep one of an open finding's notes and delete the other, or dismiss the finding."""
        given = self.body(serializers.Settlement)
        finding = findings.settle_finding(actor=self.actor, finding=self.get_object(), **given)
        return Response(self.get_serializer(finding).data)

    @extend_schema(operation_id="undo_finding", request=None)
    @action(["POST"], detail=True)
    def undo(self, request: Request, **url: Any) -> Response:
        """Take back a finding's change, or open a settled one again."""
        self.body(Strict)
        finding = findings.undo_finding(actor=self.actor, finding=self.get_object())
        return Response(self.get_serializer(finding).data)
