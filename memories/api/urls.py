from django.urls import path

from longmemory.core.http.api import Router
from memories.api.views.conversations import ConversationViewSet
from memories.api.views.memories import MemoryViewSet
from memories.api.views.piggyback import ExtractView, OpsSchemaView, PiggybackView
from memories.api.views.search import SearchView
from memories.api.views.status import StatsView
from memories.api.views.users import UserViewSet
from memories.mcp.views import McpView

router = Router()
router.register("v1/memories", MemoryViewSet, basename="memory")
router.register("v1/conversations", ConversationViewSet, basename="conversation")
router.register("v1/users", UserViewSet, basename="user")

urlpatterns = [
    path("v1/search", SearchView.as_view()),
    *router.urls,
    path("mcp", McpView.as_view()),
    path("v1/stats", StatsView.as_view()),
    path("v1/piggyback", PiggybackView.as_view()),
    path("v1/schema/ops", OpsSchemaView.as_view()),
    path("v1/extract", ExtractView.as_view()),
]
