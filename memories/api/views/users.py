from io import BytesIO
from typing import Any

from django.http import FileResponse
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.core.http.serializers import validated
from longmemory.tenants.api import TenantViewSet
from longmemory.tenants.models import Owner
from longmemory.tenants.serializers import OwnerRequest
from memories.api.erase import erase_owner
from memories.api.portability import export_owner, import_owner
from memories.api.serializers.memories import Forgotten
from memories.api.serializers.users import CountedUser, Export, Imported, User
from memories.api.stats import owner_counts


@extend_schema_view(list=extend_schema(operation_id="list_users", description="Users, by name."))
class UserViewSet(ListModelMixin, TenantViewSet):
    queryset = Owner.objects.select_related("store").order_by("name")
    serializer_class = User
    lookup_url_kwarg = "user_id"

    @property
    def owner_name(self) -> Any:
        return validated(OwnerRequest, self.kwargs)["user_id"]

    @extend_schema(operation_id="get_user", responses=CountedUser)
    def retrieve(self, request: Request, **url: Any) -> Response:
        """How much is kept about a user. An unknown one has nothing."""
        owner = self.get_queryset().filter(name=self.owner_name).first()
        user = User(owner or {"name": self.owner_name, "created_at": None}).data
        return Response(user | {"counts": owner_counts(owner)})

    @extend_schema(operation_id="erase_user", responses=Forgotten)
    def destroy(self, request: Request, **url: Any) -> Response:
        """Erase a user and all their data, for good. `deleted` is false if there was none."""
        deleted = erase_owner(actor=self.actor, name=self.owner_name)
        return Response({"id": self.owner_name, "deleted": deleted})

    @extend_schema(operation_id="export_user", responses=Export)
    @action(detail=True, bulk=True)
    def export(self, request: Request, **url: Any) -> FileResponse:
        """Everything about a user, as of one moment."""
        file = export_owner(actor=self.actor, name=self.owner_name)
        return FileResponse(file, content_type="application/json")

    @extend_schema(operation_id="import_user", request=Export, responses=Imported)
    @action(["POST"], detail=True, url_path="import", body_limit=2**60, bulk=True)
    def import_(self, request: Request, **url: Any) -> Response:
        """Add what an export holds and this user lacks. It may be another user's, of any size."""
        body: Any = request.stream or BytesIO()
        added = import_owner(actor=self.actor, name=self.owner_name, body=body)
        return Response({"user_id": self.owner_name, "added": added})
