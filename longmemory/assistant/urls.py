from django.urls import path

from longmemory.assistant.views.mcp import McpView
from longmemory.assistant.views.memories import MemoryViewSet
from longmemory.assistant.views.openapi import OpenApiView
from longmemory.assistant.views.piggyback import ExtractView, OpsSchemaView, PiggybackView
from longmemory.assistant.views.search import SearchView
from longmemory.assistant.views.status import HealthView, StatsView
from longmemory.assistant.views.tenants import KeyAdminViewSet, TenantAdminViewSet
from longmemory.assistant.views.users import UserViewSet
from longmemory.core.api import Router

router = Router()
router.register("v1/memories", MemoryViewSet, basename="memory")
router.register("v1/users", UserViewSet, basename="user")
router.register("v1/admin/tenants", TenantAdminViewSet, basename="tenant")
router.register("v1/admin/tenants/<str:tenant_id>/keys", KeyAdminViewSet, basename="key")

urlpatterns = [
    path("v1/search", SearchView.as_view()),
    *router.urls,
    path("mcp", McpView.as_view()),
    path("v1/stats", StatsView.as_view()),
    path("v1/piggyback", PiggybackView.as_view()),
    path("v1/schema/ops", OpsSchemaView.as_view()),
    path("v1/extract", ExtractView.as_view()),
    path("healthz", HealthView.as_view()),
    path("openapi.json", OpenApiView.as_view()),
]
