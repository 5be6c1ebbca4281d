"""The server's side of a drop zone, which sends one file at a time and shows each result."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse

from longmemory.console.views import explaining
from longmemory.core.errors import DomainError


def receive(request: HttpRequest, store: Callable[[Any], dict[str, str]]) -> HttpResponse:
    """`store` takes the file, and gives the `message` to show and perhaps a `url`."""
    try:
        with explaining():
            return JsonResponse(store(request.FILES["file"]))
    except DomainError as error:
        return JsonResponse({"error": {"message": error.message}}, status=error.status)
