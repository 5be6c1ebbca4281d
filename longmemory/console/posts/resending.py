"""A form that is turned away before its view runs is handed back, so that nothing typed is lost."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache

from longmemory.console.views import render, url


def unsent_form(request: HttpRequest) -> str:
    """Its fields, unless they hold a password or another site sent them."""
    fields = request.POST.copy()
    fields.pop("csrfmiddlewaretoken", None)
    filled = [request.path, *(name for name, value in fields.items() if value)]
    is_ours = request.headers.get("Origin") == f"{request.scheme}://{request.get_host()}"
    is_safe = is_ours and not request.FILES and not any("password" in name for name in filled)
    return fields.urlencode() if is_safe else ""


def offer_again(
    request: HttpRequest, address: str, unsent: str, reason: str, status: int = 200
) -> HttpResponse:
    fields = list(QueryDict(unsent).lists())
    typed = [values[0] for name, values in fields if name in ("content", "text", "description")]
    context = {"address": address, "fields": fields, "typed": typed, "reason": reason}
    return render(request, "resend", status, title="Not saved yet", **context)


@never_cache
def sign_in_first(request: HttpRequest) -> HttpResponse:
    is_for_session = request.path in (url("login"), url("logout"))
    return render(
        request,
        "signin",
        403,
        title="Sign in",
        form=admin.site.login_form(request),  # type: ignore[misc]
        app_path=url("login", next=None if is_for_session else request.get_full_path()),
        unsent=unsent_form(request),
        has_expired=True,
    )


@never_cache
def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in changes the token, so this is what a tab that was opened earlier gets."""
    if not admin.site.has_permission(request):
        return sign_in_first(request)
    if request.path == url("login"):
        return redirect("admin:index")
    explanation = "This page was out of date, perhaps because you signed in again in another tab."
    return offer_again(request, request.get_full_path(), unsent_form(request), explanation, 403)
