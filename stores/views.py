from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from longmemory.core.http.bodies import MB
from longmemory.core.http.serializers import Strict, validated
from longmemory.tenants.api import TenantView, TenantViewSet
from longmemory.tenants.serializers import OwnerRequest
from stores import passwords, serializers, services, tasks
from stores.filters import StoreFilters
from stores.models import PASSWORD_ID, STORE_ID, TASK_ID, SavedPassword, Store, Task
from stores.texts import count_holders

STORE_BODY_LIMIT = 10 * MB


@extend_schema_view(
    list=extend_schema(operation_id="list_stores", description="List stores, newest first."),
    retrieve=extend_schema(operation_id="get_store", description="Read a store, archived or not."),
)
class StoreViewSet(ListModelMixin, RetrieveModelMixin, TenantViewSet):
    queryset = Store.objects.order_by("-created_at", "-id")
    serializer_class = serializers.MemoryStore
    filterset_class = StoreFilters
    body_limit = STORE_BODY_LIMIT
    id_kind = STORE_ID
    lookup_url_kwarg = "memory_store_id"
    not_found = services.STORE_NOT_FOUND

    @extend_schema(
        operation_id="create_store",
        request=serializers.NewStore,
        responses={200: serializers.MemoryStore},
    )
    def create(self, request: Request) -> Response:
        """Make an empty shared store. A retry makes a second one."""
        store = services.create_store(actor=self.actor, **self.body(serializers.NewStore))
        return Response(self.get_serializer(store).data)

    @extend_schema(operation_id="update_store", request=serializers.StoreChange)
    def change(self, request: Request, **url: Any) -> Response:
        """Change a store's name, description or labels. What is left out or `null` stays."""
        given = self.body(serializers.StoreChange)
        store = services.change_store(actor=self.actor, store=self.get_object(), **given)
        return Response(self.get_serializer(store).data)

    @extend_schema(operation_id="archive_store", request=None)
    @action(detail=True, methods=["post"])
    def archive(self, request: Request, **url: Any) -> Response:
        """Make a shared store read-only. It cannot be undone."""
        self.body(Strict)
        store = services.archive_store(actor=self.actor, store=self.get_object())
        return Response(self.get_serializer(store).data)

    @extend_schema(operation_id="delete_store", responses={200: serializers.DeletedStore})
    def destroy(self, request: Request, **url: Any) -> Response:
        """Delete a shared store with its notes and versions. It cannot be undone."""
        services.delete_store(actor=self.actor, store=(store := self.get_object()))
        return Response(serializers.DeletedStore(store).data)


@extend_schema_view(retrieve=extend_schema(operation_id="get_task", description="Read a task."))
class TaskViewSet(RetrieveModelMixin, TenantViewSet):
    queryset = Task.objects.select_related("owner").prefetch_related("mounts__store")
    serializer_class = serializers.TaskResult
    tenant_field = "owner__tenant"
    id_kind = TASK_ID
    not_found = tasks.TASK_NOT_FOUND

    @extend_schema(
        operation_id="create_task",
        request=serializers.NewTask,
        responses={200: serializers.TaskResult},
    )
    def create(self, request: Request) -> Response:
        """Start a task: mount shared stores for a worker's memory tool and searches."""
        given = self.body(serializers.NewTask)
        task = tasks.create_task(
            actor=self.actor, owner_name=given["user_id"], resources=given["resources"]
        )
        return Response(self.get_serializer(task).data)


class AttachmentViewSet(TenantView, ViewSet):
    lookup_url_kwarg = "id"

    @extend_schema(operation_id="get_user_stores", responses=serializers.Attachments)
    @action(detail=True)
    def stores(self, request: Request, **url: str) -> Response:
        """The stores that a worker's tasks get unless they name their own."""
        return self.attachments(self.owner_name)

    @extend_schema(
        operation_id="set_user_stores",
        request=serializers.NewAttachments,
        responses=serializers.Attachments,
    )
    @stores.mapping.put
    def set_stores(self, request: Request, **url: str) -> Response:
        """Replace the stores attached to a worker. Tasks already made keep what they have."""
        given = self.body(serializers.NewAttachments)
        tasks.attach_stores(actor=self.actor, owner_name=self.owner_name, **given)
        return self.attachments(self.owner_name)

    @property
    def owner_name(self) -> str:
        return str(validated(OwnerRequest, {"user_id": self.kwargs["id"]})["user_id"])

    def attachments(self, name: str) -> Response:
        found = {"user_id": name, "resources": tasks.attached(self.actor.tenant_id, name)}
        return Response(serializers.Attachments(found).data)


@extend_schema_view(
    list=extend_schema(
        operation_id="list_saved_passwords", description="The names of the saved passwords."
    )
)
class PasswordViewSet(ListModelMixin, TenantViewSet):
    queryset = SavedPassword.objects.order_by("-id")
    serializer_class = serializers.PasswordResult
    id_kind = PASSWORD_ID
    not_found = "Saved password not found."

    @extend_schema(
        operation_id="save_password",
        request=serializers.NewPassword,
        responses={200: serializers.NewPasswordResult},
    )
    def create(self, request: Request) -> Response:
        """Keep a secret encrypted, and from now on refuse any text that holds it."""
        password = passwords.save_password(actor=self.actor, **self.body(serializers.NewPassword))
        found = vars(password) | {"found_in": count_holders(password)}
        return Response(serializers.NewPasswordResult(found).data)

    @extend_schema(
        operation_id="delete_saved_password", responses={200: serializers.DeletedPassword}
    )
    def destroy(self, request: Request, **url: Any) -> Response:
        """Forget a saved password, so that texts may hold it again."""
        passwords.delete_password(actor=self.actor, password=(password := self.get_object()))
        return Response(serializers.DeletedPassword(password).data)
