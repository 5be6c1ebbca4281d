from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from longmemory.console.access import acting, visible
from longmemory.console.forms import InTenant, as_request
from longmemory.console.lists import ConsoleList, removal
from longmemory.console.views import Link, bind, confirm, dialog, url
from longmemory.core.http.serializers import validated
from stores.models import SavedPassword
from stores.passwords import delete_password, save_password
from stores.serializers import NewPassword

PASSWORDS = Link("Saved passwords", "/admin/passwords/")


class PasswordForm(InTenant):
    name = forms.CharField(help_text="What it is for. This is all that the list shows.")
    value = forms.CharField(
        label="Password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="8 characters or more. It is kept encrypted, and never shown again.",
    )


@admin.register(SavedPassword)
class PasswordList(ConsoleList):
    title, noun = PASSWORDS.text, "password"
    about = "Secrets that must never be remembered. A note that holds one is refused."
    add = ("Save a password", "add_password")
    list_display = ["name", "tenant", "created", "remove"]
    search_fields = ["name"]
    ordering = ["-id"]
    actions = None

    @admin.display(description="")
    def remove(self, password: SavedPassword) -> str:
        return removal("Delete", url("delete_password", password.pk))


def add(request: HttpRequest) -> HttpResponse:
    def perform(data: dict[str, Any]) -> None:
        given = validated(NewPassword, as_request(data))
        save_password(actor=acting(request, data["tenant"].pk), **given)

    return dialog(
        request,
        bind(request, PasswordForm, request=request),
        perform,
        title="Save a password",
        crumbs=[PASSWORDS],
        back=PASSWORDS.url,
        done="The password is saved.",
    )


def delete(request: HttpRequest, pk: int) -> HttpResponse:
    password = get_object_or_404(visible(request, SavedPassword), pk=pk)
    return confirm(
        request,
        lambda: delete_password(actor=acting(request, password.tenant_id), password=password),
        title="Delete this password?",
        about="Notes may then hold it again.",
        affected=[password.name],
        button="Delete",
        crumbs=[PASSWORDS],
        back=PASSWORDS.url,
        done="The password is deleted.",
    )
