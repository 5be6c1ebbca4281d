from typing import Any

from django.db.models import Q, QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.core.errors import Conflict, NotFound
from longmemory.core.http import fields
from longmemory.core.http.filters import FieldFilter, PeriodFilters
from longmemory.tenants.serializers import OWNER_IN_QUERY, AnyOwner
from preferences.events import serializers, services
from preferences.events.models import Event
from preferences.events.search import search_events
from preferences.fields import Domain
from preferences.views import OwnerViewSet


class EventFilters(PeriodFilters):
    kind = FieldFilter(reader=fields.Text())
    domain = FieldFilter(reader=Domain())


@extend_schema(tags=["events"])
@extend_schema_view(list=extend_schema(operation_id="list_events", parameters=[OWNER_IN_QUERY]))
class EventViewSet(OwnerViewSet):
    """A user's events, newest first."""

    queryset = Event.objects.order_by("-occurred_at", "-id").prefetch_related("parts__person")
    serializer_class = serializers.StoredEvent
    filterset_class = EventFilters
    lookup_value_converter = "path"  # A caller's own id may hold a slash.

    @extend_schema(
        operation_id="log_events",
        request=serializers.EventsRequest,
        responses=serializers.EventsResponse,
    )
    def create(self, request: Request) -> Response:
        """Log up to 500 events. A pattern seen three times in 90 days becomes a preference."""
        body = self.body(serializers.EventsRequest)
        logged = services.save_events(
            actor=self.actor,
            owner_name=body["user_id"],
            events=body["events"],
            zone=body.get("timezone"),
        )
        return Response({"events": logged})

    @extend_schema(
        operation_id="delete_event",
        parameters=[
            OpenApiParameter("id", str, "path", description="Its `id` or its `external_id`."),
            OpenApiParameter("user_id", description="Needed only where two users share the id."),
        ],
        responses=serializers.EventDeleted,
    )
    def destroy(self, request: Request, id: str) -> Response:
        """Delete an event, and take back what it supported."""
        event = self.get_object()
        services.delete_event(actor=self.actor, event=event)
        return Response({"id": event.public_id, "deleted": True})

    def get_object(self) -> Any:
        given = self.kwargs["id"]
        events: QuerySet[Event] = Event.objects.filter(Q(public_id=given) | Q(external_id=given))
        if name := self.owner_in_query(AnyOwner):
            events = events.filter(owner__name=name)
        found = list(events.filter(owner__tenant=self.actor.tenant_id).select_related("owner")[:2])
        if not found:
            raise NotFound("No such event.")
        if len(found) > 1 and not name:
            raise Conflict("More than one user has an event with that id. Add ?user_id=.")
        return found[0]

    @extend_schema(
        operation_id="search_events",
        request=serializers.EventSearchRequest,
        responses=serializers.EventSearchResponse,
    )
    @action(detail=False, methods=["post"], post_reads=True)
    def search(self, request: Request) -> Response:
        """The events whose text matches the query best or, without a query, the newest."""
        body = self.body(serializers.EventSearchRequest)
        return Response({"events": search_events(actor=self.actor, request=body)})
