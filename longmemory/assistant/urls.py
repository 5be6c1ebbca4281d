from django.urls import path

from longmemory.assistant import views

urlpatterns = [path("healthz", views.Health.as_view())]
