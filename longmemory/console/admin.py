"""Staff accounts."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin  # noqa: F401 - registers what we replace
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import Group, User
from django.contrib.auth.password_validation import validate_password
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest

from longmemory.console.access import require_superuser, signed_in
from longmemory.console.accounts.staff import save_member
from longmemory.console.forms import EditForm, Password
from longmemory.console.options import ServiceAdmin
from longmemory.console.templatetags.console import chip, when
from longmemory.tenants.models import Tenant

admin.site.unregister([User, Group])  # Memberships take the place of groups.


class MemberForm(EditForm, forms.ModelForm):
    new_password = Password(label="Password")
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

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.instance.pk:
            is_member = Exists(self.instance.memberships.filter(tenant=OuterRef("pk")))
            self.initial["tenants"] = Tenant.objects.filter(is_member)
            field: Any = self.fields["tenants"]
            field.queryset = Tenant.objects.order_by(is_member.desc(), "name")
            self.fields["new_password"].required = False
            self.fields["new_password"].help_text = "Empty keeps the current one."

    def clean_new_password(self) -> str:
        if password := str(self.cleaned_data["new_password"]):
            validate_password(password, User(username=self.cleaned_data.get("username", "")))
        return password


@admin.register(User)
class StaffAdmin(ServiceAdmin):
    prefix, noun, title = "staff/", "account", "Staff"
    about = "People who sign in to this console. Each sees only the tenants given to them."
    form = MemberForm
    list_display = ["username", "role", "tenants", "last_signed_in"]
    list_filter = []
    search_fields = ordering = ["username"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        require_superuser(request)
        return User.objects.prefetch_related("memberships__tenant")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def role(self, member: User) -> str:
        if not member.is_active:
            return chip("Disabled")
        return chip("Superuser", "accent") if member.is_superuser else chip("Member", "good")

    def tenants(self, member: User) -> str:
        names = sorted(membership.tenant.name for membership in member.memberships.all())
        return "All" if member.is_superuser else ", ".join(names) or "None"

    def last_signed_in(self, member: User) -> str:
        return when(member.last_login)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        changes = form.changes() if change else dict(form.cleaned_data)
        changes.pop("tenants", None)
        ticked = {str(tenant.pk): tenant for tenant in form.cleaned_data["tenants"]}
        seen = {pk for pk in form.data.getlist("initial-tenants") if change and pk.isdecimal()}
        member = save_member(
            by=signed_in(request),
            pk=obj and obj.pk,
            joins=[ticked[pk] for pk in ticked.keys() - seen],
            leaves=[int(pk) for pk in seen - ticked.keys()],
            **changes,
        )
        if member == request.user:
            update_session_auth_hash(request, member)
