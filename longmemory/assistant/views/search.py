from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.assistant.search import search
from longmemory.assistant.serializers.search import SearchRequest, SearchResult
from longmemory.tenants.api import TenantView


class SearchView(TenantView):
    post_reads = True

    @extend_schema(operation_id="search", request=SearchRequest, responses=SearchResult)
    def post(self, request: Request) -> Response:
        """Find the preferences, memories, events and passages that bear on a question."""
        return Response(search(actor=self.actor, request=self.body(SearchRequest)))
