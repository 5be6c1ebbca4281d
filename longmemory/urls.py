from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularSwaggerView

handler500 = "longmemory.core.http.responses.failed_page"

urlpatterns: list[URLPattern | URLResolver] = [
    # Search comes first: patterns are tried in order.
    path("", include("memories.api.urls")),
    path("", include("memories.notes.api.urls")),
    path("", include("stores.urls")),
    path("", include("documents.urls")),
    path("", include("preferences.urls")),
    path("", include("preferences.events.urls")),
    path("", include("memories.searchlog.urls")),
    path("", include("memories.dreams.urls")),
    path("", include("longmemory.tenants.urls")),
    path("", include("longmemory.server.urls")),
    path("", RedirectView.as_view(url="/admin/")),
    path("docs", SpectacularSwaggerView.as_view(url="/openapi.json", schema=None)),
    path("admin/", admin.site.urls),
]
