from django.urls import path

from longmemory.core.http.api import Router
from preferences import views

router = Router()
router.register("v1/people", views.PersonViewSet)
router.register("v1/preferences", views.PreferenceViewSet)

urlpatterns = [
    path("v1/recall", views.RecallView.as_view()),
    path("v1/ops", views.OpsView.as_view()),
    *router.urls,
]
