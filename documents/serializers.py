from rest_framework import serializers

from documents.models import DEFAULT_KNOWLEDGE_BASE
from documents.services import check_encoding, check_name
from longmemory.core.http import fields
from longmemory.search.serializers import Relevance
from longmemory.tenants.serializers import AnyOwner, Name


class DocumentName(fields.Text):
    def clean(self, text: str) -> str:
        return check_name(text)


class Encoding(fields.Text):
    def clean(self, text: str) -> str:
        return check_encoding(text)


class Upload(AnyOwner):
    knowledge_base = Name(
        required=False,
        help_text=f'Share it here. Without this or `user_id`, in "{DEFAULT_KNOWLEDGE_BASE}".',
    )
    metadata = fields.JsonObject(required=False, help_text="Your labels, returned with passages.")


class FileUpload(Upload):
    file = fields.Many(
        child=serializers.FileField(allow_empty_file=True),  # The reader's refusal names the file.
        help_text="PDF, Word, Excel, PowerPoint, mail, text, Markdown, HTML, CSV or JSON, "
        "up to 25 MB each.",
    )
    encoding = Encoding(required=False, help_text="Of the text files. By default, detected.")


class TextUpload(Upload):
    name = DocumentName(help_text="Its ending, such as .html or .csv, says how to read the text.")
    text = fields.Text(allow_blank=True)


class DocumentSummary(serializers.Serializer):
    id = serializers.CharField(source="public_id")
    name = serializers.CharField()
    knowledge_base = serializers.CharField(source="collection.name", allow_null=True)
    user_id = serializers.CharField(source="collection.owner_name", allow_null=True)
    pages = serializers.IntegerField(
        allow_null=True, help_text="Or slides. Null for other formats."
    )
    pages_without_text = serializers.ListField(
        child=serializers.IntegerField(), help_text="Blank, scanned or garbled, and so not read."
    )
    passages = serializers.IntegerField(source="passage_count")
    size = serializers.IntegerField(help_text="Of the file, in bytes.")
    metadata = fields.JsonObject()
    created_at = fields.Stamp()


class UploadedDocument(DocumentSummary):
    replaced = serializers.BooleanField(help_text="Whether it took a namesake's place.")


class UploadResult(serializers.Serializer):
    documents = UploadedDocument(many=True)


class DeletedDocument(serializers.Serializer):
    id = serializers.CharField()
    deleted = serializers.BooleanField()


class DocumentPassage(serializers.Serializer):
    page = serializers.IntegerField(allow_null=True)
    heading = serializers.CharField(allow_null=True)
    text = serializers.CharField()


class PassageResult(DocumentPassage):
    id = serializers.CharField(help_text="The document's.")
    name = serializers.CharField()
    knowledge_base = serializers.CharField(allow_null=True, help_text="Null for the user's own.")
    metadata = fields.JsonObject()
    relevance = Relevance()


class KnowledgeBase(serializers.Serializer):
    name = serializers.CharField()
    documents = serializers.IntegerField(source="document_count")
    passages = serializers.IntegerField(source="passage_count")
    created_at = fields.Stamp()


class DeletedKnowledgeBase(serializers.Serializer):
    name = serializers.CharField()
    documents = serializers.IntegerField(help_text="How many went with it.")
    deleted = serializers.BooleanField()
