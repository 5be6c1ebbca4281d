"""Which hosts and browsers the server answers."""

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest

from longmemory.config import is_loopback

PROXY_HEADERS = (
    "HTTP_FORWARDED",
    "HTTP_X_FORWARDED_FOR",
    "HTTP_X_FORWARDED_HOST",
    "HTTP_X_REAL_IP",
)
# A load balancer and Prometheus name a node by its address.
ANY_HOST = ("/healthz", "/metrics")


def refusal(request: HttpRequest) -> str:
    """Why the request must not be answered, if it must not."""
    return keyed_refusal(request) if settings.CONFIG.admin_key else local_refusal(request)


def keyed_refusal(request: HttpRequest) -> str:
    try:
        request.path in ANY_HOST or request.get_host()
    except DisallowedHost:
        return "This Host is not in LM_ALLOWED_HOSTS."
    return ""


def local_refusal(request: HttpRequest) -> str:
    """Local mode has no login, so it must not answer a web page or another machine."""
    host = request.META.get("HTTP_HOST") or request.META["SERVER_NAME"]
    if not is_loopback(host.lower() if host.endswith("]") else host.lower().rsplit(":", 1)[0]):
        return "Local mode answers only to a loopback Host, such as localhost."
    # Another WSGI server may listen beyond loopback. A Unix socket's peer has no address.
    if (peer := request.META.get("REMOTE_ADDR")) and not is_loopback(peer.removeprefix("::ffff:")):
        return "Local mode answers only this machine. Set LM_ADMIN_KEY to serve others."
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
