from django.urls import path

from longmemory.assistant.views.status import HealthView

urlpatterns = [
    path("healthz", HealthView.as_view()),
]
