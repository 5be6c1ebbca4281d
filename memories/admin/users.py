"""The list of users, and what is done to a user as a whole."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import OuterRef, Subquery
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseRedirect

from longmemory.console.access import acting
from longmemory.console.forms import Prose
from longmemory.console.options import ServiceAdmin
from longmemory.console.owners import USER, get_owner
from longmemory.console.templatetags.console import thousands, when
from longmemory.console.views import route, url
from longmemory.tenants.models import Owner
from memories.admin.timeline import remember
from memories.api.erase import erase_owner
from memories.api.portability import export_owner
from memories.api.stats import owner_counts
from memories.models import Version


class UserForm(forms.ModelForm):
    user_id = forms.CharField(label="User id", help_text="The name that your app knows them by.")
    text = Prose(label="First memory")

    def clean_user_id(self) -> str:
        name: str = self.cleaned_data["user_id"]
        if Owner.objects.filter(tenant=self.cleaned_data.get("tenant"), name=name).exists():
            raise forms.ValidationError("This user already exists. Add the memory on their page.")
        return name


@admin.register(Owner)
class UserAdmin(ServiceAdmin):
    prefix, noun = "users/", "user"
    about = "The people and workers that your app remembers. One appears with its first memory."
    form = UserForm
    fields = ["tenant", "user_id", "text"]
    list_display = ["label", "tenant", "memories", "last_change", "created"]
    list_select_related = ["tenant", "store"]
    search_fields = ["name"]
    ordering = ["tenant_id", "name"]

    def get_queryset(self, request: HttpRequest) -> Any:
        times = Version.objects.filter(store=OuterRef("store")).order_by("-created_at")
        latest = Subquery(times.values("created_at")[:1])
        return super().get_queryset(request).annotate(changed_at=latest)

    @admin.display(ordering="store__note_count")
    def memories(self, owner: Owner) -> str:
        return thousands(owner.store.note_count if hasattr(owner, "store") else 0)

    def last_change(self, owner: Any) -> str:
        return when(owner.changed_at)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        tenant, name, text = (form.cleaned_data[field] for field in self.fields)
        remember(request, tenant.pk, name, {"text": text})
        form.instance = tenant.owners.get(name=name)

    def response_add(self, request: HttpRequest, obj: Any, *args: Any) -> HttpResponse:
        return HttpResponseRedirect(url("user", obj.pk))

    def describe_deletion(self, request: HttpRequest, row: Owner) -> tuple[str, dict[str, int]]:
        meaning = f"Erased from {row.tenant.name} for good, history included. Export keeps a copy."
        return meaning, owner_counts(row)

    def delete_model(self, request: HttpRequest, obj: Owner) -> None:
        erase_owner(actor=acting(request, obj.tenant_id), name=obj.name)


@route(f"{USER}export/", "export_user")
def export(request: HttpRequest, pk: int) -> FileResponse:
    owner = get_owner(request, pk)
    file = export_owner(actor=acting(request, owner.tenant_id), name=owner.name)
    return FileResponse(file, as_attachment=True, filename=f"{owner.name}.json")
