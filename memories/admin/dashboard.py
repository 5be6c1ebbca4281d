from django.db.models import Count, Q, QuerySet, Sum
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from documents.models import Document
from longmemory.console.access import acting, tenants_of
from longmemory.console.forms import InTenant
from longmemory.console.views import form_page, posted, render, route, url
from longmemory.core import clock
from longmemory.search.embeddings.backlog import pending_stats
from longmemory.tenants.models import Owner, Tenant
from memories.admin import activity
from memories.admin.demo import load_demo
from memories.admin.history import listed
from memories.notes.tallies import daily_changes
from stores.models import Store

LATEST = 8


@route("", "index")
def dashboard(request: HttpRequest) -> HttpResponse:
    tenants = chosen_tenants(request)
    counts = count_everything(tenants)
    context = {"title": "Dashboard", "tenants": tenants_of(request), "counts": counts}
    if not any(counts.values()):
        form = InTenant(request)
        return render(request, "welcome", form=form, **context)
    days = daily_changes(tenants, clock.now().date())
    return render(
        request,
        "dashboard",
        days=days,
        **pending_stats(tenant__in=tenants),
        busiest=max(day.total for day in days),
        changed=sum(day.total for day in days),
        versions=activity.described(list(activity.latest_versions(tenants).only("pk")[:LATEST])),
        **context,
    )


def chosen_tenants(request: HttpRequest) -> QuerySet[Tenant]:
    chosen = request.GET.get("tenant")
    return tenants_of(request).filter(public_id=chosen) if chosen else tenants_of(request)


def count_everything(tenants: QuerySet[Tenant]) -> dict[str, int | None]:
    stores = Store.objects.filter(tenant__in=tenants)
    return {
        "users": Owner.objects.filter(tenant__in=tenants).count(),
        "documents": Document.objects.filter(collection__tenant__in=tenants).count(),
        **stores.aggregate(notes=Sum("note_count"), stores=Count("pk", filter=Q(owner=None))),
    }


@route("changes/", "changes")
def changes(request: HttpRequest) -> HttpResponse:
    found = listed(request, activity.latest_versions(chosen_tenants(request)))
    return render(request, "changes", title="Changes", tenants=tenants_of(request), **found)


@route("demo/", "demo")
def demo(request: HttpRequest) -> HttpResponse:
    def perform(data: dict[str, Tenant]) -> HttpResponse:
        owner = load_demo(actor=acting(request, data["tenant"].pk))
        return HttpResponseRedirect(url("user", owner.pk))

    return form_page(
        request,
        InTenant(request, data=posted(request)),
        perform,
        title="Load the demo",
        button="Load the demo",
        back=url("index"),
        done="The demo is loaded. Look around, then ask a question in the playground.",
    )
