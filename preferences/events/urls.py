from django.urls import path

from preferences.events import views

urlpatterns = [
    path("v1/events", views.Events.as_view({"get": "list", "post": "create"})),
    path("v1/events/search", views.EventSearch.as_view()),
    path("v1/events/<path:id>", views.Events.as_view({"delete": "destroy"})),
]
