from django.urls import path

from memories.notes.api.views import NoteViewSet, VersionViewSet
from memories.tool.views import MemoryToolView
from stores.routers import StoreRouter

STORE = "memory_stores/<str:memory_store_id>"

router = StoreRouter()
router.register(f"{STORE}/memories", NoteViewSet, basename="note")
router.register(f"{STORE}/memory_versions", VersionViewSet, basename="version")

urlpatterns = [path("v1/memory", MemoryToolView.as_view()), *router.prefixed_urls]
