"""One search, exactly as the API runs it."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_GET

from longmemory.console.access import acting, visible
from longmemory.console.forms import InTenant, TimeInput, as_request, checked, choices
from longmemory.console.lookups import containing, trimmed
from longmemory.console.views import errors_on, render, route
from longmemory.tenants.models import Owner
from memories.api.search import search
from memories.api.serializers.search import SearchRequest
from stores.models import Store

SUGGESTIONS = 10


class Commas(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)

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
            answer = run(request, form.cleaned_data)
    return render(request, "playground", title="Playground", form=form, **answer)


def run(request: HttpRequest, data: dict[str, Any]) -> dict[str, Any]:
    tenant = data["tenant"]
    data["user_id"] = trimmed(data["user_id"], tenant.owners.all())
    body = as_request(data)
    result = search(actor=acting(request, tenant.pk), request=checked(SearchRequest, body))
    cited = {memory["memory_store_id"] for memory in result["memories"]}
    stores = dict(Store.objects.filter(public_id__in=cited).values_list("public_id", "pk"))
    for memory in result["memories"]:
        memory["store_pk"] = stores.get(memory["memory_store_id"], 0)
    owner = tenant.owners.filter(name=data["user_id"]).first()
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
