from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.core.errors import NotFound
from longmemory.maintenance.erasure import erase_tenant
from longmemory.tenants.admin_serializers import (
    CreatedKey,
    CreatedTenant,
    KeyRequest,
    KeySerializer,
    Removed,
    TenantChange,
    TenantRequest,
    TenantSerializer,
)
from longmemory.tenants.api import AdminViewSet
from longmemory.tenants.keys import create_key, revoke_key
from longmemory.tenants.models import KEY_ID, TENANT_ID, ApiKey, Tenant
from longmemory.tenants.services import change_tenant, create_tenant_with_key


@extend_schema_view(
    list=extend_schema(operation_id="list_tenants", description="All tenants, oldest first."),
    retrieve=extend_schema(operation_id="get_tenant", description="Read one tenant."),
)
class TenantAdminViewSet(ListModelMixin, RetrieveModelMixin, AdminViewSet):
    queryset = Tenant.objects.order_by("id")
    serializer_class = TenantSerializer
    id_kind = TENANT_ID
    not_found = "Tenant not found."

    @extend_schema(operation_id="create_tenant", request=TenantRequest, responses=CreatedTenant)
    def create(self, request: Request) -> Response:
        """Make a tenant and its first key."""
        tenant, secret = create_tenant_with_key(**self.body(TenantRequest))
        return Response(TenantSerializer(tenant).data | {"api_key": secret})

    @extend_schema(operation_id="update_tenant", request=TenantChange)
    def partial_update(self, request: Request, **url: Any) -> Response:
        """Change a tenant's name or limits. What is left out stays."""
        tenant = change_tenant(tenant=self.get_object(), **self.body(TenantChange))
        return Response(TenantSerializer(tenant).data)

    @extend_schema(operation_id="erase_tenant", responses=Removed)
    def destroy(self, request: Request, **url: Any) -> Response:
        """Erase a tenant with its keys and all its data."""
        erase_tenant(tenant=self.get_object())
        return Response({"id": url["id"], "deleted": True})


@extend_schema_view(
    list=extend_schema(operation_id="list_keys", description="A tenant's keys, without secrets.")
)
class KeyAdminViewSet(ListModelMixin, AdminViewSet):
    queryset = ApiKey.objects.order_by("id")
    serializer_class = KeySerializer
    id_kind = KEY_ID
    not_found = "API key not found."

    def get_tenant(self) -> Tenant:
        public_id = TENANT_ID.check(self.kwargs["tenant_id"], "tenant_id")
        for tenant in Tenant.objects.filter(public_id=public_id):
            return tenant
        raise NotFound(TenantAdminViewSet.not_found)

    def get_queryset(self) -> QuerySet[ApiKey]:
        return super().get_queryset().filter(tenant=self.get_tenant())

    @extend_schema(operation_id="create_key", request=KeyRequest, responses=CreatedKey)
    def create(self, request: Request, **url: Any) -> Response:
        """Make another key for a tenant."""
        key, secret = create_key(tenant=self.get_tenant(), **self.body(KeyRequest))
        return Response(KeySerializer(key).data | {"api_key": secret})

    @extend_schema(operation_id="revoke_key", responses=Removed)
    def destroy(self, request: Request, **url: Any) -> Response:
        """Revoke a key. Every worker refuses it from the next request on."""
        revoke_key(key=self.get_object())
        return Response({"id": url["id"], "deleted": True})
