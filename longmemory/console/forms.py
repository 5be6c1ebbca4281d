from typing import Any, cast

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest
from rest_framework.serializers import Serializer

from longmemory.console.access import tenants_of
from longmemory.console.diffs import with_unix_endings
from longmemory.core.errors import Invalid
from longmemory.tenants.models import Tenant


class Prose(forms.CharField):
    """Text as it was typed. Browsers send each line end as CR LF."""

    def __init__(self, rows: int = 4, **options: Any) -> None:
        super().__init__(strip=False, widget=forms.Textarea({"rows": rows}), **options)

    def to_python(self, value: Any) -> str:
        return with_unix_endings(super().to_python(value))


class Password(forms.CharField):
    def __init__(self, **options: Any) -> None:
        widget = forms.PasswordInput({"autocomplete": "new-password"})
        super().__init__(strip=False, widget=widget, **options)


class DateInput(forms.DateInput):
    input_type = "date"


class TimeInput(forms.DateTimeInput):
    input_type = "datetime-local"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%dT%H:%M")


class EditForm(forms.Form):
    """It carries what it first showed, so that saving leaves what others changed meanwhile."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        data: Any = self.data.copy()  # type: ignore[attr-defined]
        for field in self.visible_fields():
            field.field.show_hidden_initial = not isinstance(field.field, Password)
            if self.is_bound:
                data.setlistdefault(field.html_initial_name)  # An empty choice sends nothing.
        self.data = data

    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}


class InTenant(forms.Form):
    """Asks which tenant, where there is a choice."""

    def __init__(self, request: HttpRequest, **options: Any) -> None:
        super().__init__(**options)
        field = tenant_field(tenants_of(request))
        if field.initial and self.data.get("tenant", "") in ("", field.initial):
            field.widget = forms.HiddenInput()
            if self.is_bound:
                self.data = {**dict(self.data.items()), "tenant": field.initial}
        self.fields = {"tenant": field, **self.fields}
        self.initial.setdefault("tenant", request.GET.get("tenant") or field.initial)


def tenant_field(tenants: QuerySet[Tenant]) -> forms.Field:
    first = list(tenants[:2])
    only = first[0] if len(first) == 1 else None
    return forms.ModelChoiceField(
        tenants,
        to_field_name="public_id",
        initial=only.public_id if only else None,
        empty_label="Choose a tenant" if first else "You have no tenant yet",
    )


def as_request(data: dict[str, Any], *without: str) -> dict[str, Any]:
    """The fields that were filled in, as the API takes them, so that its rules apply here too."""
    return {
        name: value.isoformat() if hasattr(value, "isoformat") else value
        for name, value in data.items()
        if name not in ("tenant", *without) and value not in (None, "", [])
    }


def checked(kind: type[Serializer], data: dict[str, Any]) -> Any:
    """Validate as the API does. A fault names its innermost field, which is the form's."""
    serializer = kind(data=data)
    if serializer.is_valid():
        return serializer.validated_data
    field, fault = "", cast(Any, serializer.errors)
    while not isinstance(fault, str):
        entries = fault.items() if isinstance(fault, dict) else enumerate(fault)
        key, fault = next(entry for entry in entries if entry[1])
        field = key if isinstance(key, str) and key != "non_field_errors" else field
    raise Invalid(fault, field=field)


def choices(*values: str) -> list[tuple[str, str]]:
    return [(value, value.replace("_", " ").capitalize()) for value in values]
