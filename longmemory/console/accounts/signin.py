from typing import Any

from django.contrib import admin
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

from longmemory.console.access import require_keyed_mode, signed_in
from longmemory.console.accounts import staff, throttle
from longmemory.console.posts.resending import offer_again
from longmemory.console.views import form_page, posted, route, url
from longmemory.core.errors import RateLimited


class SignInForm(AdminAuthenticationForm):
    is_throttled = False

    def clean(self) -> dict[str, Any]:
        if self.errors or not self.request:
            return self.cleaned_data
        name = self.cleaned_data["username"]
        try:
            throttle.begin_attempt(name=name, address=self.request.META.get("REMOTE_ADDR", ""))
        except RateLimited as error:
            self.is_throttled = True
            self.add_error(None, error.message)
            return self.cleaned_data
        data = super().clean()
        throttle.clear_attempts(name=name)
        return data


class SignIn(LoginView):
    template_name = "console/signin.html"
    form_class = SignInForm
    next_page = "admin:index"

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self.redirect_authenticated_user = admin.site.has_permission(request)
        return super().dispatch(request, *args, **kwargs)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        ours: dict[str, Any] = {"title": "Sign in", "is_fresh": not User.objects.exists()}
        ours["unsent"] = self.request.POST.get("unsent", "")
        return super().get_context_data(**context) | admin.site.each_context(self.request) | ours

    def form_valid(self, form: Any) -> HttpResponse:
        SessionStore.clear_expired()
        response = super().form_valid(form)
        if unsent := self.request.POST.get("unsent"):
            reason = "You are signed in again. What you sent is below."
            return offer_again(self.request, self.get_success_url(), unsent, reason)
        return response

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        response.status_code = RateLimited.status if form.is_throttled else 200
        return response


@route("password/", "password_change")
def change_password(request: HttpRequest) -> HttpResponse:
    require_keyed_mode()
    member = signed_in(request)

    def perform(data: dict[str, Any]) -> None:
        staff.set_password(member=member, password=data["new_password1"])
        update_session_auth_hash(request, member)

    return form_page(
        request,
        PasswordChangeForm(data=posted(request), user=member),
        perform,
        title="Change your password",
        back=url("index"),
        done="Your password is changed.",
    )
