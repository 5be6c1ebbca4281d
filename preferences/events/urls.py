from longmemory.core.http.api import Router
from preferences.events.views import EventViewSet

router = Router()
router.register("v1/events", EventViewSet)

urlpatterns = router.urls
