from longmemory.core.http.api import Router
from memories.searchlog.views import SearchLogViewSet

router = Router()
router.register("v1/searches", SearchLogViewSet, basename="search")

urlpatterns = router.urls
