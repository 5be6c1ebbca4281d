from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.tenants.api import TenantViewSet
from longmemory.tenants.serializers import OWNER_IN_QUERY
from memories.api.serializers.memories import ConversationResult, Forgotten
from memories.chat.conversations import forget_conversation, with_summary
from memories.models import Conversation


@extend_schema(tags=["memories"], parameters=[OWNER_IN_QUERY])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_conversations", description="A user's conversations, newest first."
    )
)
class ConversationViewSet(ListModelMixin, TenantViewSet):
    queryset = Conversation.objects.select_related("store__owner").order_by("-created_at", "-id")
    serializer_class = ConversationResult
    tenant_field = "store__owner__tenant"
    lookup_url_kwarg = "conversation_id"
    lookup_value_converter = "path"  # A caller's id may hold a "/".

    def get_queryset(self) -> QuerySet[Conversation]:
        return with_summary(super().get_queryset().filter(store__owner__name=self.owner_in_query()))

    @extend_schema(operation_id="forget_conversation", responses={200: Forgotten})
    def destroy(self, request: Request, conversation_id: str) -> Response:
        """Forget a conversation: delete its messages, and redact their history."""
        forget_conversation(
            actor=self.actor, owner_name=self.owner_in_query(), conversation_id=conversation_id
        )
        return Response({"id": conversation_id, "deleted": True})
