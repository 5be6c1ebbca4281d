from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.tenants.api import TenantView
from memories.api.search import search
from memories.api.serializers.search import SearchRequest, SearchResult


class SearchView(TenantView):
    post_reads = True

    @extend_schema(operation_id="search", request=SearchRequest, responses=SearchResult)
    def post(self, request: Request) -> Response:
        """Find the preferences, memories, events and passages that bear on a question."""
        return Response(search(actor=self.actor, request=self.body(SearchRequest)))
