from longmemory.core.http.api import Router
from stores.routers import StoreRouter
from stores.views import AttachmentViewSet, PasswordViewSet, StoreViewSet, TaskViewSet

store_router = StoreRouter()
store_router.register("memory_stores", StoreViewSet)

router = Router()
router.register("v1/tasks", TaskViewSet)
router.register("v1/saved_passwords", PasswordViewSet)
router.register("v1/users", AttachmentViewSet, basename="attachments")

urlpatterns = [*store_router.prefixed_urls, *router.urls]
