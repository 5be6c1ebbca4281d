from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.html import format_html

from longmemory.console.access import acting
from longmemory.console.forms import Password, as_request, checked
from longmemory.console.options import ServiceAdmin
from longmemory.console.views import url
from stores.models import SavedPassword
from stores.passwords import delete_password, save_password
from stores.serializers import NewPassword


class PasswordForm(forms.ModelForm):
    name = forms.CharField(help_text="What it is for. This is all that the list shows.")
    value = Password(
        label="Password",
        help_text="8 characters or more. It is kept encrypted, and never shown again.",
    )


@admin.register(SavedPassword)
class PasswordAdmin(ServiceAdmin):
    prefix, noun = "passwords/", "saved password"
    about = "Secrets that must never be remembered. Text that holds one is refused."
    form = PasswordForm
    list_display = ["label", "tenant", "created", "holders"]
    search_fields = ["name"]
    ordering = ["-id"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["tenant", "name"] if obj else ["tenant", "name", "value"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        given = checked(NewPassword, as_request(form.cleaned_data))
        form.instance = save_password(actor=acting(request, form.instance.tenant_id), **given)

    def response_add(self, request: HttpRequest, obj: Any, *args: Any) -> HttpResponse:
        messages.success(request, "The password is saved. New text that holds it is refused.")
        return HttpResponseRedirect(url("password_holders", obj.pk))

    @admin.display(description="")
    def holders(self, password: SavedPassword) -> str:
        return format_html('<a href="{}">What holds it</a>', url("password_holders", password.pk))

    def describe_deletion(
        self, request: HttpRequest, row: SavedPassword
    ) -> tuple[str, dict[str, int]]:
        return "Memories may then hold it again.", {}

    def delete_model(self, request: HttpRequest, obj: SavedPassword) -> None:
        delete_password(actor=acting(request, obj.tenant_id), password=obj)
