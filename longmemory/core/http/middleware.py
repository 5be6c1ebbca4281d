from collections.abc import Callable
from http import HTTPMethod
from time import perf_counter

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.template.response import SimpleTemplateResponse
from django.urls import Resolver404, resolve
from rest_framework.permissions import SAFE_METHODS

from longmemory.core import lanes, logs, metrics
from longmemory.core.errors import DomainError, Forbidden, NotFound
from longmemory.core.http import guards
from longmemory.core.http.bodies import receive_if_small
from longmemory.core.http.responses import error_response

Handler = Callable[[HttpRequest], HttpResponseBase]

CONSOLE_PREFIXES = ("/admin", "/static/", "/docs")


def observe_request(get_response: Handler) -> Handler:
    """Give each request an id, a line in the log and a count in the metrics."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        start = perf_counter()
        ids = logs.begin_request(request.META)
        response = get_response(request)
        response["request-id"] = ids.ours
        response["X-Request-ID"] = ids.callers or ids.ours
        # The route's pattern, since a path or a query holds users' names.
        route = f"/{request.resolver_match.route}" if request.resolver_match else "-"
        method = str(request.method) if request.method in HTTPMethod.__members__ else "-"
        outcome = logs.Outcome(method, route, response.status_code, perf_counter() - start)
        metrics.count_request(*outcome)
        logs.outcome.set(outcome)
        return response

    return middleware


def admit_request(get_response: Handler) -> Handler:
    """Refuse a request from where none may come, and have the others take turns."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        try:
            if refusal := guards.refusal(request):
                raise Forbidden(refusal)
            with lanes.running_in(first_lane(request)):
                return get_response(request)
        except DomainError as error:
            return error_response(request.path, error)

    return middleware


def first_lane(request: HttpRequest) -> lanes.Lane:
    """An API view moves its request on, once it knows the caller: see `ApiView.lane`."""
    if not receive_if_small(request):
        return lanes.BULK
    if request.method not in SAFE_METHODS and is_for_console(request):
        return lanes.WRITES
    return lanes.READS


def is_for_console(request: HttpRequest) -> bool:
    return request.path_info == "/" or request.path_info.startswith(CONSOLE_PREFIXES)


def serve_api(get_response: Handler) -> Handler:
    """Call an API view from here. The console's middleware would add 7% to a search."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if is_for_console(request):
            return get_response(request)
        response = call_view(request)
        response["X-Content-Type-Options"] = "nosniff"
        if isinstance(response, HttpResponse):
            response["Content-Length"] = len(response.content)
        return response

    return middleware


def call_view(request: HttpRequest) -> HttpResponseBase:
    try:
        request.resolver_match = match = resolve(request.path_info)
    except Resolver404:
        return error_response(request.path, NotFound("No such route. /docs lists them all."))
    response: HttpResponseBase = match.func(request, *match.args, **match.kwargs)
    return response.render() if isinstance(response, SimpleTemplateResponse) else response
