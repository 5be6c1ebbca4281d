from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern
from unfold.sites import UnfoldAdminSite

from longmemory.console.views import explaining
from longmemory.core.errors import DomainError, Forbidden, NotFound


class ConsoleSite(UnfoldAdminSite):
    def get_urls(self) -> list[URLPattern]:
        """Only our own table: the stock add, change and delete pages would bypass the services."""
        from longmemory.console.urls import urlpatterns

        return urlpatterns

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        return []  # The sidebar is our own.

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Any:
        @wraps(view)
        def explained(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            try:
                with explaining():
                    return view(request, *args, **kwargs)
            except Http404:
                return self.refusal(request, NotFound("There is nothing at this address."))
            except PermissionDenied:
                return self.refusal(request, Forbidden("Only a superuser may do this."))
            except DomainError as error:
                return self.refusal(request, error)

        return super().admin_view(explained, cacheable)

    def refusal(self, request: HttpRequest, error: DomainError) -> HttpResponse:
        """Shown on a page, since it may quote a user's text and a message is kept in a cookie."""
        title = "Not found" if isinstance(error, NotFound) else "That can't be done"
        context = self.each_context(request) | {"title": title, "reason": error.message}
        return TemplateResponse(request, "console/refusal.html", context, status=error.status)
