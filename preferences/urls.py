from django.urls import path

from preferences import views

urlpatterns = [
    path("v1/recall", views.Recall.as_view()),
    path("v1/ops", views.Ops.as_view()),
    path("v1/people", views.People.as_view({"get": "list"})),
    path("v1/preferences", views.Preferences.as_view({"get": "list"})),
]
