from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from longmemory.core.characters import has_control
from longmemory.core.errors import Invalid
from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict
from longmemory.tenants.models import Access
from longmemory.tenants.serializers import OwnerRequest
from stores.models import MAX_LABELS, STORE_ID, Task
from stores.mounts import describe
from stores.tasks import MAX_RESOURCES, Resource

MAX_LABEL_KEY = 64


class Tag(serializers.ChoiceField):
    """The `type` of an object in an answer."""

    def __init__(self, value: str) -> None:
        super().__init__([value], read_only=True)
        self.value = value

    def get_attribute(self, instance: Any) -> str:
        return self.value


class Title(fields.Line):
    def clean(self, text: str) -> str:
        if has_control(text, or_line_separator=True):
            raise Invalid("Must hold no control character, such as a line break or a tab.")
        return text


class Labels(serializers.DictField):
    def __init__(self, *, removable: bool = False, **options: Any) -> None:
        value = fields.Text(max_length=512, allow_blank=True, allow_null=removable)
        super().__init__(child=value, **options)

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and len(data) > MAX_LABELS:
            raise serializers.ValidationError(f"Must hold at most {MAX_LABELS} keys.")
        if isinstance(data, dict) and not all(0 < len(key) <= MAX_LABEL_KEY for key in data):
            raise serializers.ValidationError(f"A key is 1 to {MAX_LABEL_KEY} characters.")
        return super().to_internal_value(data)


class NewStore(Strict):
    name = Title()
    description = fields.Text(max_length=1024, allow_blank=True, required=False)
    metadata = Labels(required=False, help_text="Up to 16 labels of your own.")


class StoreChange(Strict):
    name = Title(required=False, allow_null=True)
    description = fields.Text(max_length=1024, allow_blank=True, required=False, allow_null=True)
    metadata = Labels(
        removable=True,
        required=False,
        allow_null=True,
        help_text="Labels to set. `null` removes one, and those left out stay.",
    )


class MemoryStore(serializers.Serializer):
    type = Tag("memory_store")
    id = serializers.CharField(source="public_id")
    name = serializers.CharField()
    description = serializers.CharField(allow_blank=True)
    metadata = serializers.DictField(child=serializers.CharField(allow_blank=True))
    created_at = fields.Stamp()
    updated_at = fields.Stamp(help_text="Writing a note does not move it.")
    archived_at = fields.Stamp(allow_null=True)


class DeletedStore(serializers.Serializer):
    type = Tag("memory_store_deleted")
    id = serializers.CharField(source="public_id")


class StoreResource(Strict):
    type = fields.Choice(["memory_store"])
    memory_store_id = fields.Id(STORE_ID)
    access = fields.Choice(Access.values, default=Access.READ_WRITE.value)
    instructions = fields.Text(
        max_length=4096, allow_blank=True, default="", help_text="How the worker should use it."
    )

    def validate(self, attrs: dict[str, str]) -> Resource:
        return Resource(attrs["memory_store_id"], attrs["access"], attrs["instructions"])


class NewTask(OwnerRequest):
    resources = fields.Many(
        child=StoreResource(),
        max_length=MAX_RESOURCES,
        default=list,
        help_text="With none, the task gets the stores attached to its owner.",
    )


class NewAttachments(Strict):
    resources = fields.Many(child=StoreResource(), max_length=MAX_RESOURCES)


class AttachedStore(serializers.Serializer):
    type = Tag("memory_store")
    memory_store_id = serializers.CharField()
    access = serializers.ChoiceField(Access.values)
    instructions = serializers.CharField(allow_blank=True)


class Attachments(serializers.Serializer):
    user_id = serializers.CharField()
    resources = AttachedStore(many=True)


class MountedStore(AttachedStore):
    memory_store_id = serializers.CharField(source="store.public_id")
    name = serializers.CharField()
    description = serializers.CharField(allow_blank=True)
    mount_path = serializers.CharField(source="path", help_text="Where the memory tool sees it.")


@extend_schema_serializer(component_name="Task")
class TaskResult(serializers.Serializer):
    type = Tag("task")
    id = serializers.CharField(source="public_id")
    owner_id = serializers.CharField(source="owner.name")
    resources = MountedStore(source="mounts", many=True)
    instructions = serializers.SerializerMethodField(help_text="Text for the system prompt.")
    created_at = fields.Stamp()

    def get_instructions(self, task: Task) -> str:
        return describe(list(task.mounts.all()))


class NewPassword(Strict):
    name = Title()
    value = fields.Text(min_length=8, max_length=4096, help_text="No answer ever shows it.")


@extend_schema_serializer(component_name="SavedPassword")
class PasswordResult(serializers.Serializer):
    type = Tag("saved_password")
    id = serializers.CharField(source="public_id")
    name = serializers.CharField()
    created_at = fields.Stamp()


@extend_schema_serializer(component_name="NewSavedPassword")
class NewPasswordResult(PasswordResult):
    found_in = serializers.DictField(
        child=serializers.IntegerField(),
        help_text="How many `notes`, `versions`, `documents` and so on hold it already.",
    )


class DeletedPassword(serializers.Serializer):
    type = Tag("saved_password_deleted")
    id = serializers.CharField(source="public_id")
