"""A user's logged searches."""

from django.http import HttpRequest, HttpResponse

from longmemory.console.owners import USER, get_owner, render_tab
from longmemory.console.views import paged, route
from memories.searchlog.selectors import logged_searches


@route(f"{USER}searches/", "searches")
def searches(request: HttpRequest, pk: int) -> HttpResponse:
    owner = get_owner(request, pk)
    page = paged(request, logged_searches(owner.tenant_id, owner.name))
    return render_tab(request, owner, "searches", page=page)
