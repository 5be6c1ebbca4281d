import django_filters
from django.db.models import Q, QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework.mixins import ListModelMixin

from longmemory.core.http import fields
from longmemory.core.http.filters import FieldFilter
from longmemory.tenants.api import TenantViewSet
from longmemory.tenants.serializers import AnyOwner
from memories.searchlog.models import LoggedSearch
from memories.searchlog.selectors import logged_searches
from memories.searchlog.serializers import LoggedSearchSerializer


class SearchFilters(django_filters.FilterSet):
    request_id = FieldFilter(
        reader=fields.Text(), method="of_request", help_text="The caller's id, or the server's."
    )

    def of_request(self, searches: QuerySet[LoggedSearch], name: str, value: str) -> QuerySet:
        # A subquery, or SQLite would walk the tenant's whole log in order.
        named = LoggedSearch.objects.filter(Q(request_id=value) | Q(server_request_id=value))
        return searches.filter(public_id__in=named.values("public_id"))


@extend_schema_view(
    list=extend_schema(
        operation_id="list_searches",
        tags=["search"],
        description="Logged searches, newest first. Empty while `search_log_days` is 0.",
        parameters=[OpenApiParameter("user_id", description="Only this user's searches.")],
    )
)
class SearchLogViewSet(ListModelMixin, TenantViewSet):
    queryset = LoggedSearch.objects.none()
    serializer_class = LoggedSearchSerializer
    filterset_class = SearchFilters

    def get_queryset(self) -> QuerySet[LoggedSearch]:
        return logged_searches(self.actor.tenant_id, self.owner_in_query(AnyOwner))
