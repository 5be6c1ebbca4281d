from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from longmemory.console.access import require_superuser, signed_in
from longmemory.console.lists import ConsoleList, link
from longmemory.console.staff import save_member
from longmemory.console.templatetags.console import chip, when
from longmemory.console.views import Link, bind, dialog, url
from longmemory.tenants.models import Tenant

STAFF = Link("Staff", "/admin/staff/")


class MemberForm(forms.ModelForm):
    new_password = forms.CharField(
        label="Password", strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )
    tenants = forms.ModelMultipleChoiceField(
        Tenant.objects.order_by("name"), required=False, widget=forms.CheckboxSelectMultiple
    )

    class Meta:
        model = User
        fields = ["username", "new_password", "tenants", "is_superuser", "is_active"]
        labels = {"is_superuser": "Superuser", "is_active": "May sign in"}
        help_texts = {
            "username": "",
            "is_superuser": "Sees every tenant, and manages tenants and staff.",
            "is_active": "Accounts are never deleted, so that history keeps its authors.",
        }

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        if self.instance.pk:
            self.initial["tenants"] = Tenant.objects.filter(memberships__user=self.instance)
            self.fields["new_password"].required = False
            self.fields["new_password"].help_text = "Empty keeps the current one."

    def clean_new_password(self) -> str:
        if password := str(self.cleaned_data["new_password"]):
            validate_password(password, User(username=self.cleaned_data.get("username", "")))
        return password


@admin.register(User)
class StaffList(ConsoleList):
    title, noun = STAFF.text, "account"
    about = "People who sign in to this console. Each sees only the tenants given to them."
    add = ("Add a person", "add_member")
    list_display = ["name", "role", "tenants", "last_signed_in"]
    list_filter = []
    search_fields = ["username"]
    ordering = ["username"]
    actions = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        require_superuser(request)
        return User.objects.prefetch_related("memberships__tenant")

    @admin.display(ordering="username")
    def name(self, member: User) -> str:
        return link(member.username, url("member", member.pk))

    def role(self, member: User) -> str:
        if not member.is_active:
            return chip("Disabled")
        return chip("Superuser", "accent") if member.is_superuser else chip("Member", "good")

    def tenants(self, member: User) -> str:
        names = sorted(membership.tenant.name for membership in member.memberships.all())
        return "All" if member.is_superuser else ", ".join(names) or "None"

    def last_signed_in(self, member: User) -> str:
        return when(member.last_login)


def edit(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    require_superuser(request)
    member = User() if pk is None else get_object_or_404(User, pk=pk)

    def perform(data: dict[str, Any]) -> None:
        if data["new_password"]:
            member.set_password(data["new_password"])
        save_member(by=signed_in(request), member=member, tenants=data["tenants"])
        if member == request.user:
            update_session_auth_hash(request, member)

    return dialog(
        request,
        bind(request, MemberForm, instance=member),
        perform,
        title=member.username or "Add a person",
        crumbs=[STAFF],
        back=STAFF.url,
        done="The account is saved.",
    )
