import logging
import secrets
import time
from collections.abc import Callable
from functools import partial
from http import HTTPMethod

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.template.response import SimpleTemplateResponse
from django.urls import Resolver404, resolve

from longmemory.config import is_loopback
from longmemory.core import logs
from longmemory.core.errors import Forbidden, NotFound
from longmemory.core.http.responses import error_response

logger = logging.getLogger("longmemory.requests")

Handler = Callable[[HttpRequest], HttpResponseBase]

CONSOLE_PREFIXES = ("/admin", "/static/", "/docs")
PROXY_HEADERS = (
    "HTTP_FORWARDED",
    "HTTP_X_FORWARDED_FOR",
    "HTTP_X_FORWARDED_HOST",
    "HTTP_X_REAL_IP",
)


def identify_request(get_response: Handler) -> Handler:
    """Give each request an id, which its answer and its lines in the log share."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        start = time.perf_counter()
        logs.request_id.set(f"req_{secrets.token_hex(12)}")
        logs.caller.set("-")
        response = get_response(request)
        response["request-id"] = logs.request_id.get()
        line = partial(log_request, request, response.status_code, time.perf_counter() - start)
        response._resource_closers.append(line)  # type: ignore[attr-defined]  # Once it is sent.
        return response

    return middleware


def log_request(request: HttpRequest, status: int, seconds: float) -> None:
    # The route's pattern, since a path or a query holds users' names.
    route = f"/{request.resolver_match.route}" if request.resolver_match else "-"
    method = request.method if request.method in HTTPMethod.__members__ else "-"
    level = logging.ERROR if status == 500 else logging.INFO
    logger.log(level, "%s %s %d %.1fms %s", method, route, status, seconds * 1e3, logs.caller.get())


def guard_origin(get_response: Handler) -> Handler:
    """Local mode has no login, so it must not answer a web page or another machine."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        keyed = bool(settings.CONFIG.admin_key)
        if refusal := (keyed_refusal if keyed else local_refusal)(request):
            return error_response(request.path, Forbidden(refusal))
        return get_response(request)

    return middleware


def keyed_refusal(request: HttpRequest) -> str:
    try:
        # A load balancer's probe names the node by its address.
        request.path == "/healthz" or request.get_host()
    except DisallowedHost:
        return "This Host is not in LM_ALLOWED_HOSTS."
    return ""


def local_refusal(request: HttpRequest) -> str:
    host = request.META.get("HTTP_HOST") or request.META["SERVER_NAME"]
    if not is_loopback(host.lower() if host.endswith("]") else host.lower().rsplit(":", 1)[0]):
        return "Local mode answers only to a loopback Host, such as localhost."
    if any(header in request.META for header in PROXY_HEADERS):
        return "Local mode refuses proxied requests. Set LM_ADMIN_KEY to serve behind a proxy."
    if is_cross_site(request):
        return "Local mode refuses requests that another site makes through a browser."
    return ""


def is_cross_site(request: HttpRequest) -> bool:
    if site := request.META.get("HTTP_SEC_FETCH_SITE"):
        return site not in ("same-origin", "none")
    origin = request.META.get("HTTP_ORIGIN")
    return origin is not None and origin.partition("://")[2] != request.META.get("HTTP_HOST")


def serve_api(get_response: Handler) -> Handler:
    """Answer API requests here, sparing them the console's sessions, CSRF and HTML errors."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path_info == "/" or request.path_info.startswith(CONSOLE_PREFIXES):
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
