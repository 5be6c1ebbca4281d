from django.urls import path

from longmemory.core.openapi.views import OpenApiView
from longmemory.server.views import HealthView, MetricsView

urlpatterns = [
    path("healthz", HealthView.as_view()),
    path("metrics", MetricsView.as_view()),
    path("openapi.json", OpenApiView.as_view()),
]
