from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.search.embeddings.backlog import pending_stats
from longmemory.tenants.api import TenantView
from memories.api.stats import tenant_counts


class Stats(serializers.Serializer):
    users = serializers.IntegerField()
    memories = serializers.IntegerField(help_text="Notes in all stores.")
    memory_stores = serializers.IntegerField()
    people = serializers.IntegerField()
    preferences = serializers.IntegerField(help_text="Those not retracted or superseded.")
    events = serializers.IntegerField()
    documents = serializers.IntegerField()
    passages = serializers.IntegerField()
    embeddings_pending = serializers.IntegerField(
        required=False, help_text="With an embeddings service: the texts that wait for it."
    )


class StatsView(TenantView):
    @extend_schema(operation_id="stats", responses=Stats)
    def get(self, request: Request) -> Response:
        """Count what the tenant holds."""
        tenant_id = self.actor.tenant_id
        return Response(tenant_counts(tenant_id) | pending_stats(tenant=tenant_id))
