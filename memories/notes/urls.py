from django.urls import include, path

from memories.notes.views import NoteViewSet, VersionViewSet
from memories.tool.views import MemoryToolView

in_store = [
    path("memories", NoteViewSet.as_view({"get": "list", "post": "create"})),
    path(
        "memories/<memory_id>",
        NoteViewSet.as_view({"get": "retrieve", "post": "change", "delete": "destroy"}),
    ),
    path("memory_versions", VersionViewSet.as_view({"get": "list"})),
    path("memory_versions/<memory_version_id>", VersionViewSet.as_view({"get": "retrieve"})),
    path("memory_versions/<memory_version_id>/redact", VersionViewSet.as_view({"post": "redact"})),
    path(
        "memory_versions/<memory_version_id>/restore", VersionViewSet.as_view({"post": "restore"})
    ),
]

urlpatterns = [
    path("v1/memory", MemoryToolView.as_view()),
    path("v1/memory_stores/<memory_store_id>/", include(in_store)),
    path("api/v1/memory_stores/<memory_store_id>/", include(in_store)),
]
