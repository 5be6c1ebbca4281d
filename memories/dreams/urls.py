from memories.dreams.views import DreamViewSet, FindingViewSet
from stores.routers import StoreRouter

router = StoreRouter()
router.register("dreams", DreamViewSet)
router.register("dreams/<str:dream_id>/findings", FindingViewSet)

urlpatterns = router.prefixed_urls
