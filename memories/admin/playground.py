"""One search, exactly as the API runs it."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_GET

from longmemory.console.access import acting, visible
from longmemory.console.forms import InTenant, TimeInput, as_request, checked, choices
from longmemory.console.lookups import containing, trimmed
from longmemory.console.owners import USER, get_owner
from longmemory.console.views import errors_on, render, route
from longmemory.core import clock
from longmemory.tenants.models import Owner, Tenant
from memories.api.search import search
from memories.api.serializers.search import SearchRequest
from memories.models import Note
from memories.searchlog.selectors import logged_searches
from stores.models import Store

SUGGESTIONS = 10


class Commas(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [part.strip() for part in super().clean(value).split(",") if part.strip()]


class Labels(forms.JSONField):
    def prepare_value(self, value: Any) -> Any:
        return "" if value is None else super().prepare_value(value)


def hint(text: str) -> dict[str, str]:
    return {"placeholder": text}


def number(default: str, **options: Any) -> forms.IntegerField:
    return forms.IntegerField(required=False, widget=forms.NumberInput(hint(default)), **options)


class SearchForm(InTenant):
    user_id = forms.CharField(
        label="User",
        required=False,
        strip=False,
        widget=forms.TextInput(
            hint("Shared content only") | {"list": "users", "autocomplete": "off"}
        ),
    )
    query = forms.CharField(
        label="Question", widget=forms.TextInput(hint("What should we have for dinner?"))
    )
    accuracy = forms.ChoiceField(
        choices=[("", "Server's default"), *choices("standard", "high")], required=False
    )
    memories = number("10 (high: 50)")
    events = number("5")
    documents = number("5", label="Passages")
    token_budget = number("2000 (high: 6000)")
    min_relevance = forms.FloatField(label="Lowest score", required=False)
    at = forms.DateTimeField(label="As of (UTC)", required=False, widget=TimeInput)
    timezone = forms.CharField(required=False, widget=forms.TextInput(hint("UTC")))
    since = forms.DateTimeField(label="Since (UTC)", required=False, widget=TimeInput)
    before = forms.DateTimeField(label="Before (UTC)", required=False, widget=TimeInput)
    topics = Commas(widget=forms.TextInput(hint("All, or: food, work")))
    metadata = Labels(required=False, widget=forms.TextInput(hint('{"app": "web"}')))
    persons = Commas(label="People", widget=forms.TextInput(hint("Everyone")))
    domains = Commas(widget=forms.TextInput(hint("All")))
    location = forms.CharField(required=False)
    occasion = forms.CharField(required=False)
    knowledge_bases = Commas(widget=forms.TextInput(hint("All")))
    memory_store_ids = Commas(label="Shared stores", widget=forms.TextInput(hint("memstore_…")))
    task_id = forms.CharField(label="Task", required=False, widget=forms.TextInput(hint("task_…")))

    def options(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in ("tenant", "user_id", "query")]

    def uses_options(self) -> bool:
        return any(field.value() for field in self.options())


@route("playground/", "playground")
def playground(request: HttpRequest) -> HttpResponse:
    given = request.POST or request.GET  # A long question doesn't fit in an address.
    asked = "query" in given
    initial = {} if asked else given.dict()
    form = SearchForm(request, data=given if asked else None, initial=initial)
    answer = {}
    if form.is_valid():
        with errors_on(form):
            data, tenant = form.cleaned_data, form.cleaned_data["tenant"]
            data["user_id"] = trimmed(data["user_id"], tenant.owners.all())
            answer = run(request, tenant, as_request(data))
    return render(request, "playground", title="Playground", form=form, **answer)


@route(f"{USER}searches/<slug:search_id>/", "replay")
def replay(request: HttpRequest, pk: int, search_id: str) -> HttpResponse:
    """Run a logged request as it was sent: the form has no field for some of what it can hold."""
    tenant = (owner := get_owner(request, pk)).tenant
    searches = logged_searches(tenant.pk, owner.name).filter(request__isnull=False)
    logged = get_object_or_404(searches, public_id=search_id)
    body = {"at": clock.stamp(logged.created_at), **(logged.request or {})}
    initial = {**body, "tenant": tenant.public_id, "user_id": owner.name, "at": None}
    form, answer = SearchForm(request, initial=initial), run(request, tenant, body)
    return render(request, "playground", title="Playground", form=form, logged=logged, **answer)


def run(request: HttpRequest, tenant: Tenant, body: dict[str, Any]) -> dict[str, Any]:
    asked = checked(SearchRequest, body)
    result = search(actor=acting(request, tenant.pk), request=asked)
    hits = [*result["memories"], *result["related"]]
    cited = {hit["memory_store_id"] for hit in hits}
    stores = dict(Store.objects.filter(public_id__in=cited).values_list("public_id", "pk"))
    later = Note.objects.in_bulk(
        {hit["outdated_by"] for hit in hits} - {None}, field_name="public_id"
    )
    for hit in hits:
        hit["store_pk"] = stores.get(hit["memory_store_id"], 0)
        hit["successor"] = later.get(hit["outdated_by"])
    owner = tenant.owners.filter(name=asked["user_id"] or "").first()
    return {"result": result, "body": body, "owner": owner}


@route("users/suggest/", "suggest_users")
@require_GET
def suggest_users(request: HttpRequest) -> HttpResponse:
    owners = visible(request, Owner).filter(
        containing("name", request.GET.get("q", "")),
        tenant__public_id=request.GET.get("tenant", ""),
    )
    names = owners.order_by("name").values_list("name", flat=True)[:SUGGESTIONS]
    return JsonResponse({"names": list(names)})
