from longmemory.core.http.api import Router
from longmemory.tenants.views import KeyAdminViewSet, TenantAdminViewSet

router = Router()
router.register("v1/admin/tenants", TenantAdminViewSet, basename="tenant")
router.register("v1/admin/tenants/<str:tenant_id>/keys", KeyAdminViewSet, basename="key")

urlpatterns = router.urls
