"""What every API view shares."""

from typing import Any

from django.http import HttpResponse
from rest_framework import serializers
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.routers import SimpleRouter
from rest_framework.views import APIView

from longmemory.core import lanes
from longmemory.core.http.bodies import MB, admit_body
from longmemory.core.http.responses import as_domain_error, error_response
from longmemory.core.http.serializers import validated


class ApiView(APIView):
    body_limit = MB
    post_reads = False  # True where a POST changes nothing, as in a search.
    bulk = False  # True where a request may take many seconds, as an upload does.

    @property
    def only_reads(self) -> bool:
        return self.post_reads or self.request.method in SAFE_METHODS

    @property
    def lane(self) -> lanes.Lane:
        if self.bulk:
            return lanes.BULK
        return lanes.READS if self.only_reads else lanes.WRITES

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        lanes.leave_reads_for(self.lane)
        admit_body(request._request, self.body_limit)  # Only now is a large one read.

    def body(self, kind: type[serializers.Serializer]) -> Any:
        return validated(kind, self.request.data if self.request.stream else {})

    def handle_exception(self, exception: Exception) -> HttpResponse:  # type: ignore[override]
        return error_response(self.request.path, as_domain_error(exception))


class Router(SimpleRouter):
    """Routes with no trailing slash, whose ids may hold a dot."""

    def __init__(self) -> None:
        super().__init__(trailing_slash=False, use_regex_path=False)
