from collections.abc import Callable
from functools import wraps
from typing import Any

from django.apps import apps
from django.contrib.auth.views import LogoutView
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import include, path, re_path
from unfold.sites import UnfoldAdminSite

from longmemory.console.accounts.signin import SignIn
from longmemory.console.posts.resending import offer_again, sign_in_first, unsent_form
from longmemory.console.posts.submissions import once
from longmemory.console.views import PAGES, explaining, render
from longmemory.core.errors import DomainError, Forbidden, NotFound, Unavailable


class ConsoleSite(UnfoldAdminSite):
    def get_urls(self) -> list[Any]:
        """The apps' own pages, and each ModelAdmin under its short prefix, such as `users/`."""
        lists = [path(each.prefix, include(each.urls)) for each in self.model_admins()]
        pages = sorted(PAGES, key=lambda page: page[0].count("<"))  # `notes/add/` is not a note.
        return [
            path("login/", SignIn.as_view(), name="login"),
            path("logout/", LogoutView.as_view(next_page="admin:login"), name="logout"),
            path("jsi18n/", self.admin_view(self.i18n_javascript, True), name="jsi18n"),
            *(path(route, self.admin_view(view), name=name) for route, view, name in pages),
            *lists,
            re_path(r"^.*/$", self.admin_view(not_found)),
        ]

    def model_admins(self) -> list[Any]:
        return [
            self.get_model_admin(model) for model in apps.get_models() if self.is_registered(model)
        ]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        return []  # The sidebar comes from navigation.py.

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Any:
        @wraps(view)
        def explained(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            try:
                with explaining():
                    return once(request, lambda: view(request, *args, **kwargs))
            except Http404:
                return refusal(request, NotFound("There is nothing at this address."))
            except PermissionDenied:
                return refusal(request, Forbidden("Your account may not do this."))
            except Unavailable as error:
                if unsent := unsent_form(request):
                    return offer_again(request, request.get_full_path(), unsent, error.message, 503)
                return refusal(request, error)
            except DomainError as error:
                return refusal(request, error)

        for_staff = super().admin_view(explained, cacheable)

        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            if request.method == "POST" and not self.has_permission(request):
                return sign_in_first(request)
            return for_staff(request, *args, **kwargs)

        return guarded


def not_found(request: HttpRequest) -> HttpResponse:
    raise Http404


def refusal(request: HttpRequest, error: DomainError) -> HttpResponse:
    """Shown on a page, since it may quote a user's text and a message is kept in a cookie."""
    title = "Not found" if isinstance(error, NotFound) else "That can't be done"
    return render(request, "refusal", error.status, title=title, reason=error.message)
