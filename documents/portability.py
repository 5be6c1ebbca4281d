"""An owner's documents as records: a `document`, then its `passages` in runs."""

from collections.abc import Iterable, Iterator
from typing import Any

from documents.models import DOCUMENT_ID, Document
from documents.readers import limits
from documents.readers.sections import Excerpt
from documents.serializers import DocumentName, DocumentSummary
from documents.services import check_for_passwords, check_metadata
from documents.staging import Draft, Place, store
from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.errors import Invalid
from longmemory.core.exports.records import Record
from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict, represented, validated
from longmemory.search.text.passages import MAX_CHARS
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Owner
from stores.passwords import refuse_passwords

PASSAGES_A_RECORD = 50


def page_number(**options: Any) -> fields.Integer:
    return fields.Integer(min_value=1, max_value=limits.PAGES, **options)


class PassageText(fields.Text):
    def clean(self, text: str) -> str:
        if "\0" in text:
            raise Invalid("Must not hold NUL.")
        return text


class DocumentRecord(Strict):
    type = fields.Choice(["document"])
    id = fields.Id(DOCUMENT_ID, source="public_id")
    name = DocumentName()
    pages = page_number(allow_null=True)
    pages_without_text = fields.Many(child=page_number(), max_length=limits.PAGES)
    passages = fields.Integer(source="passage_count", min_value=1, max_value=limits.PASSAGES)
    size = fields.Integer(min_value=0, max_value=limits.FILE_BYTES)
    metadata = fields.JsonObject(validators=[check_metadata])
    created_at = fields.Moment()


class PassageRecord(Strict):
    text = PassageText(max_length=MAX_CHARS)
    page = page_number(allow_null=True)
    heading = PassageText(max_length=limits.HEADING_CHARS, allow_null=True)


class PassagesRecord(Strict):
    type = fields.Choice(["passages"])
    passages = fields.Many(child=PassageRecord(), min_length=1, max_length=PASSAGES_A_RECORD)


def export_records(owner: Owner) -> Iterator[Record]:
    for document in Document.objects.filter(collection__owner=owner).order_by("id"):
        passages = list(document.passages.order_by("id").values(*Excerpt._fields))
        if len(passages) < document.passage_count:
            continue  # Deleted since the export began.
        summary = represented(DocumentSummary, document)
        del summary["knowledge_base"], summary["user_id"]
        yield {"type": "document", **summary}
        for some in sql.chunks(passages, PASSAGES_A_RECORD):
            yield {"type": "passages", "passages": some}


def check_records(*, actor: Actor, owner_name: str, records: Iterable[Record]) -> None:
    for draft in _drafts(iter(records)):
        labels = draft.document.name, draft.document.metadata
        refuse_passwords(actor.tenant_id, labels, what="document")
        check_for_passwords(actor, draft)


def import_records(*, actor: Actor, owner: Owner, records: Iterable[Record]) -> int:
    """Add each document whole, unless the owner has one of its name, and count those added."""
    added = 0
    for draft in _drafts(iter(records)):
        document = draft.document
        if Document.objects.filter(collection__owner=owner, name=document.name).exists():
            continue
        if Document.with_hidden.filter(public_id=document.public_id).exists():
            document.public_id = DOCUMENT_ID()
        added += len(store(actor, Place(None, owner.name), [draft]))
    return added


def _drafts(records: Iterator[Record]) -> Iterator[Draft]:
    for record in records:
        given = validated(DocumentRecord, record)
        del given["type"]
        document = Document(**given | {"created_at": clock.start_of(given["created_at"], None)})
        yield Draft(document, _excerpts(records, document))


def _excerpts(records: Iterator[Record], document: Document) -> list[Excerpt]:
    excerpts: list[Excerpt] = []
    while len(excerpts) < document.passage_count and (record := next(records, None)):
        excerpts += (Excerpt(**each) for each in validated(PassagesRecord, record)["passages"])
    if len(excerpts) != document.passage_count:
        raise Invalid(
            f'"{document.name}" has {len(excerpts)} of its {document.passage_count} passages.'
        )
    return excerpts
