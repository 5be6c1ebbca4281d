from documents.views import DocumentViewSet, KnowledgeBaseViewSet
from longmemory.core.http.api import Router

router = Router()
router.register("v1/documents", DocumentViewSet, basename="document")
router.register("v1/knowledge_bases", KnowledgeBaseViewSet, basename="knowledge-base")

urlpatterns = router.urls
