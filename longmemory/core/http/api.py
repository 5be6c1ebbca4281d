"""What every API view shares."""

from typing import Any

from django.http import HttpResponse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.routers import SimpleRouter
from rest_framework.views import APIView

from longmemory.core.http.bodies import MB, admit_body
from longmemory.core.http.responses import as_domain_error, error_response
from longmemory.core.http.serializers import validated


class ApiView(APIView):
    body_limit = MB

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        admit_body(request._request, self.body_limit)  # Only now: a stranger's is never read.

    def body(self, kind: type[serializers.Serializer]) -> Any:
        return validated(kind, self.request.data if self.request.stream else {})

    def handle_exception(self, exception: Exception) -> HttpResponse:  # type: ignore[override]
        return error_response(self.request.path, as_domain_error(exception))


class Router(SimpleRouter):
    """Routes with no trailing slash, whose ids may hold a dot."""

    def __init__(self) -> None:
        super().__init__(trailing_slash=False, use_regex_path=False)
