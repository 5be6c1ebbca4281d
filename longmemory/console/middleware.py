from django.http import HttpRequest
from django.http.response import HttpResponseBase

from longmemory.console.access import local_operator
from longmemory.core.errors import TooLarge
from longmemory.core.http.middleware import Handler
from longmemory.core.http.responses import error_response
from longmemory.tenants.modes import is_keyed

UPLOAD_MB = 500  # For an export. A visitor who is not signed in may send 1 MB.

# The theme's Alpine.js evaluates its attributes and sets styles. No inline script runs.
POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)


def serve_console(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith("/admin"):
            return get_response(request)
        if not is_keyed():
            request.user = local_operator()
        if is_too_large(request):
            refusal = TooLarge(f"The console takes at most {UPLOAD_MB} MB, once you are signed in.")
            return error_response(request.path, refusal)
        response = get_response(request)
        response["Content-Security-Policy"] = POLICY
        return response

    return middleware


def is_too_large(request: HttpRequest) -> bool:
    """The CSRF check reads a whole upload, before any view can refuse it."""
    length = request.META.get("CONTENT_LENGTH") or "0"
    megabytes = float(length) / 2**20 if length.isdecimal() else 0
    return megabytes > 1 and (megabytes > UPLOAD_MB or not request.user.is_staff)
