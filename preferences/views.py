from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.core import clock
from longmemory.core.errors import Invalid
from longmemory.tenants.api import TenantView, TenantViewSet
from longmemory.tenants.owners import find_owner_id
from longmemory.tenants.serializers import OWNER_IN_QUERY
from preferences import serializers, services
from preferences.assertions.history import PreferenceStatus
from preferences.models import Assertion, Person
from preferences.recall.answers import answer_recall


@extend_schema(tags=["preferences"])
class OpsView(TenantView):
    @extend_schema(
        operation_id="apply_ops", request=serializers.OpsRequest, responses=serializers.OpsResponse
    )
    def post(self, request: Request) -> Response:
        """Apply up to 200 operations on people and preferences: all of them, or none."""
        body = self.body(serializers.OpsRequest)
        results = services.apply_ops(
            actor=self.actor, owner_name=body["user_id"], ops=body["ops"], zone=body.get("timezone")
        )
        return Response({"results": results})


@extend_schema(tags=["preferences"])
class RecallView(TenantView):
    post_reads = True

    @extend_schema(
        operation_id="recall",
        request=serializers.RecallRequest,
        responses=serializers.RecallResponse,
    )
    def post(self, request: Request) -> Response:
        """The preferences in force at a moment, ranked, and as a block for a prompt."""
        given = self.body(serializers.RecallRequest)
        return Response(answer_recall(actor=self.actor, request=given))


class OwnerViewSet(ListModelMixin, TenantViewSet):
    """Lists the rows of the owner that the query names."""

    tenant_field = "owner__tenant"

    @cached_property
    def owner_id(self) -> int | None:
        return find_owner_id(self.actor.tenant_id, self.owner_in_query())

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return super().filter_queryset(queryset.filter(owner__in=[self.owner_id]))


@extend_schema_view(
    list=extend_schema(
        operation_id="list_people", parameters=[OWNER_IN_QUERY], tags=["preferences"]
    )
)
class PersonViewSet(OwnerViewSet):
    """A user's people, in the order that they became known."""

    queryset = Person.objects.order_by("id")
    serializer_class = serializers.PersonResult


class PreferenceViewSet(OwnerViewSet):
    queryset = Assertion.objects.none()
    serializer_class = serializers.StoredPreference

    @extend_schema(
        operation_id="list_preferences",
        tags=["preferences"],
        parameters=[
            OWNER_IN_QUERY,
            OpenApiParameter("history", bool, description="Also those no longer in force."),
        ],
    )
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """A user's preferences in every context, newest first."""
        statuses = PreferenceStatus(self.owner_id, clock.now())
        rows = statuses.stored.select_related("person").order_by("-id")
        if not self.wants_history():
            rows = rows.live(statuses.at).exclude(pk__in=statuses.dormant)
        page: Any = self.paginate_queryset(rows)
        for claim in page:
            claim.status = statuses.status(claim)
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    def wants_history(self) -> bool:
        answer = self.request.query_params.get("history", "false").lower()
        if answer not in ("true", "false"):
            raise Invalid("Must be true or false.", field="history")
        return answer == "true"
