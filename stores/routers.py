from django.urls import URLResolver, include, path
from rest_framework.routers import Route

from longmemory.core.http.api import Router


class StoreRouter(Router):
    """The stores API changes an object by a POST to it, and is served under two prefixes."""

    routes = [
        route._replace(mapping=route.mapping | {"post": "change"})
        if isinstance(route, Route) and route.detail
        else route
        for route in Router.routes
    ]

    @property
    def prefixed_urls(self) -> list[URLResolver]:
        return [path(prefix, include(self.urls)) for prefix in ("v1/", "api/v1/")]
