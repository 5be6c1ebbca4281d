from typing import Any

from django.contrib import admin
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

from longmemory.console import staff, throttle
from longmemory.console.access import require_keyed_mode, signed_in
from longmemory.console.sessions import SessionStore
from longmemory.console.views import bind, dialog, url
from longmemory.core.db.transactions import writing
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
        throttle.forgive(name=name)
        return data


class SignIn(LoginView):
    template_name = "console/signin.html"
    form_class = SignInForm
    next_page = "admin:index"

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self.redirect_authenticated_user = admin.site.has_permission(request)
        return super().dispatch(request, *args, **kwargs)

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"label_suffix": ""}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        ours = {"title": "Sign in", "is_fresh": not User.objects.exists()}
        return super().get_context_data(**context) | admin.site.each_context(self.request) | ours

    def form_valid(self, form: Any) -> HttpResponse:
        with writing():
            SessionStore.clear_expired()
            return super().form_valid(form)

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        response.status_code = RateLimited.status if form.is_throttled else 200
        return response


sign_out = LogoutView.as_view(next_page="admin:login")


def change_password(request: HttpRequest) -> HttpResponse:
    require_keyed_mode()
    member = signed_in(request)

    def perform(data: dict[str, Any]) -> None:
        staff.set_password(member=member, password=data["new_password1"])
        update_session_auth_hash(request, member)

    return dialog(
        request,
        bind(request, PasswordChangeForm, user=member),
        perform,
        title="Change your password",
        back=url("index"),
        done="Your password is changed.",
    )
