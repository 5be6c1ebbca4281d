from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.core.http.api import ApiView
from longmemory.core.openapi.document import api_description


class OpenApiView(ApiView):
    schema = None

    def get(self, request: Request) -> Response:
        return Response(api_description())
