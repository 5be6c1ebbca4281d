from django.urls import include, path

from longmemory.core.http.api import Router
from stores.views import AttachmentsView, PasswordViewSet, StoreViewSet, TaskViewSet

store_routes = [
    path("memory_stores", StoreViewSet.as_view({"get": "list", "post": "create"})),
    path(
        "memory_stores/<memory_store_id>",
        StoreViewSet.as_view({"get": "retrieve", "post": "change", "delete": "destroy"}),
    ),
    path("memory_stores/<memory_store_id>/archive", StoreViewSet.as_view({"post": "archive"})),
]

router = Router()
router.register("v1/tasks", TaskViewSet)
router.register("v1/saved_passwords", PasswordViewSet)

urlpatterns = [
    path("v1/", include(store_routes)),
    path("api/v1/", include(store_routes)),
    path("v1/users/<id>/stores", AttachmentsView.as_view()),
    *router.urls,
]
