from django.urls import path

from longmemory.assistant.views.memories import MemoryViewSet
from longmemory.assistant.views.search import SearchView
from longmemory.assistant.views.status import HealthView
from longmemory.core.api import Router

router = Router()
router.register("v1/memories", MemoryViewSet, basename="memory")

urlpatterns = [
    path("v1/search", SearchView.as_view()),
    *router.urls,
    path("healthz", HealthView.as_view()),
]
