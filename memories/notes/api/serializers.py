import re
from typing import Any

from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from longmemory.core.errors import Invalid
from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict
from memories.models import Note, Operation, Version
from memories.notes import paths
from memories.notes.listing import Folder
from memories.notes.services import measure
from stores.serializers import Tag

# An author's type and the name of its id, by the id's prefix.
AUTHORS = {
    "apikey": ("api_actor", "api_key_id"),
    "task": ("task_actor", "task_id"),
    "user": ("user_actor", "user_id"),
}
ANTHROPIC_AUTHORS = AUTHORS | {"task": ("session_actor", "session_id")}


class Content(fields.Text):
    def clean(self, text: str) -> str:
        measure(text)
        return text


class Path(fields.Text):
    def clean(self, text: str) -> str:
        return paths.clean(text)


class Prefix(fields.Text):
    def clean(self, text: str) -> str:
        if not text.endswith("/"):
            raise Invalid('Must be a folder: "/", or a path that ends with "/".')
        return text if text == "/" else paths.clean(text.removesuffix("/")) + "/"


class Sha256(fields.Text):
    def clean(self, text: str) -> str:
        if not re.fullmatch("[0-9a-f]{64}", text):
            raise Invalid("Must be a SHA-256 in lowercase hexadecimal.")
        return text


class ViewQuery(serializers.Serializer):
    view = fields.Choice(
        ["basic", "full"],
        required=False,
        help_text="`full` answers the text. It is the default for reading one note or version.",
    )


class NoteListQuery(ViewQuery):
    path_prefix = Prefix(default="/", help_text="The folder to list, which ends with `/`.")
    depth = fields.Choice(
        ["0", "1"], default="0", help_text="`1` shows each folder in it as one `memory_prefix`."
    )


class NoteDeleteQuery(serializers.Serializer):
    expected_content_sha256 = Sha256(required=False, help_text="Delete only if this is its hash.")


class NewNote(Strict):
    path = Path(help_text="Such as `/customers/sam.md`; at most 1,024 UTF-8 bytes.")
    content = Content(allow_blank=True, help_text="At most 102,400 UTF-8 bytes.")


class Precondition(Strict):
    type = fields.Choice(["content_sha256"])
    content_sha256 = Sha256()

    def validate(self, attrs: dict[str, str]) -> str:
        return attrs["content_sha256"]


class Conditional(Strict):
    precondition = Precondition(
        source="expected_sha256",
        required=False,
        allow_null=True,
        help_text="Change the note only if it still has the text of this hash.",
    )


class NoteChange(Conditional):
    path = Path(required=False, allow_null=True)
    content = Content(allow_blank=True, required=False, allow_null=True)


class InStore(serializers.Serializer):
    """What notes and versions share. Its context has `store_id`, `full` and `authors`."""

    id = serializers.CharField(source="public_id")
    memory_store_id = serializers.SerializerMethodField()
    content = serializers.SerializerMethodField(help_text="`null` in the basic view.")
    created_at = fields.Stamp()

    def get_memory_store_id(self, row: Note | Version) -> str:
        return str(self.context["store_id"])

    def get_content(self, row: Note | Version) -> str | None:
        return row.content if self.context["full"] else None


@extend_schema_serializer(component_name="Note")
class NoteResult(InStore):
    type = Tag("memory")
    memory_version_id = serializers.CharField(source="version_id")
    path = serializers.CharField()
    content_sha256 = serializers.CharField(source="sha256")
    content_size_bytes = serializers.IntegerField(source="size")
    updated_at = fields.Stamp()

    def to_representation(self, entry: Note | Folder) -> dict[str, Any]:
        if isinstance(entry, Folder):
            return {"type": "memory_prefix", "path": entry.path}
        return super().to_representation(entry)


@extend_schema_serializer(component_name="Folder")
class FolderResult(serializers.Serializer):
    type = Tag("memory_prefix")
    path = serializers.CharField(help_text="Ends with `/`.")


class DeletedNote(serializers.Serializer):
    type = Tag("memory_deleted")
    id = serializers.CharField(source="public_id")


class Author(serializers.Serializer):
    type = serializers.ChoiceField(["api_actor", "task_actor", "user_actor", "session_actor"])
    api_key_id = serializers.CharField(required=False)
    task_id = serializers.CharField(required=False)
    user_id = serializers.CharField(required=False)
    session_id = serializers.CharField(required=False, help_text="A task, to Anthropic's SDK.")


@extend_schema_field(Author)
class AuthorField(serializers.Field):
    def to_representation(self, actor_id: str) -> dict[str, str] | None:
        if not actor_id:
            return None
        kind, id_name = self.context["authors"][actor_id.partition("_")[0]]
        return {"type": kind, id_name: actor_id}


@extend_schema_serializer(component_name="Version")
class VersionResult(InStore):
    type = Tag("memory_version")
    memory_id = serializers.CharField(source="note_id")
    operation = serializers.ChoiceField(Operation.values)
    path = serializers.CharField(allow_null=True)
    content_sha256 = serializers.CharField(source="sha256", allow_null=True)
    content_size_bytes = serializers.IntegerField(source="size", allow_null=True)
    created_by = AuthorField(allow_null=True)
    redacted_at = fields.Stamp(allow_null=True)
    redacted_by = AuthorField(allow_null=True)
