"""Upload and delete documents."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import orjson

from documents import removal
from documents.models import DEFAULT_KNOWLEDGE_BASE, Collection, Document, collection_lock_key
from documents.readers import isolation, limits
from documents.readers.base import UnreadableError
from documents.readers.formats import File
from documents.staging import Draft, Place, Stored, store
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Invalid, NotFound, TooLarge
from longmemory.index.models import Scope
from longmemory.search import erasure
from longmemory.tenants import owners
from longmemory.tenants.actors import Actor

NAME = re.compile(r"[^\x00-\x1f\x7f-\x9f\ud800-\udfff]{1,255}")
METADATA_BYTES = 64 * 1024


def upload_documents(
    *,
    actor: Actor,
    files: Sequence[File],
    knowledge_base: str | None = None,
    owner_name: str | None = None,
    metadata: dict[str, Any] | None = None,
) -> list[Stored]:
    """Store all the files or none. Each replaces the document of its name in that place."""
    place = choose_place(knowledge_base, owner_name)
    metadata = metadata or {}
    check_metadata(metadata)
    _check_files(files)
    drafts: list[Draft] = []
    for file in files:
        drafts.append(_read(file, metadata))
        if sum(len(draft.excerpts) for draft in drafts) > limits.PASSAGES:
            raise Invalid(
                f"The files make over {limits.PASSAGES:,} passages. Send fewer at a time."
            )
    return store(actor, place, drafts)


def delete_document(*, actor: Actor, document: Document) -> None:
    ours = Document.objects.filter(pk=document.id, collection__tenant_id=actor.tenant_id)
    if not removal.remove(document.collection, ours, erasure.REQUEST_SECONDS):
        raise NotFound("Document not found.")


def delete_knowledge_base(*, actor: Actor, name: str) -> int:
    """Delete all its documents, and count them."""
    named = Collection.objects.filter(tenant_id=actor.tenant_id, name=name)
    with writing(collection_lock_key(actor.tenant_id, name, None)):
        if not (count := Document.objects.filter(collection__in=named).count()):
            raise NotFound("Knowledge base not found.")
        removal.stop_uploads(named)
        erased = erasure.mark_for_deletion(
            Scope.objects.filter(pk__in=named.values("scope")), named
        )
    erasure.purge(erased)
    return count


def choose_place(knowledge_base: str | None, owner_name: str | None) -> Place:
    if owner_name is None:
        name = DEFAULT_KNOWLEDGE_BASE if knowledge_base is None else knowledge_base
        return Place(owners.check_name(name), None)
    if knowledge_base is not None:
        raise Invalid("Give user_id or knowledge_base, not both: a document is own or shared.")
    return Place(None, owners.check_name(owner_name))


def check_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise Invalid(f"{name[:300]!r} is not 1 to 255 characters with no control character.")
    return name


def check_metadata(metadata: dict[str, Any]) -> None:
    if len(orjson.dumps(metadata)) > METADATA_BYTES:
        raise Invalid(f"metadata: Must be at most {METADATA_BYTES // 1024} KB as JSON.")


def check_size(name: str, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise TooLarge(f'"{name}" is larger than {limits.FILE_BYTES // limits.MB} MB.')


def _check_files(files: Sequence[File]) -> None:
    if not files:
        raise Invalid("file: Send at least one.")
    for file in files:
        check_size(check_name(file.name), file.size)
    for name, count in Counter(file.name for file in files).items():
        if count > 1:
            raise Invalid(f'"{name}" is sent twice, and one would replace the other.')


def _read(file: File, metadata: dict[str, Any]) -> Draft:
    try:
        reading = isolation.read(file)
    except UnreadableError as error:
        raise Invalid(f'"{file.name}" {error}.') from None
    document = Document(
        name=file.name,
        size=file.size,
        pages=reading.pages,
        pages_without_text=reading.pages_without_text,
        passage_count=len(reading.excerpts),
        metadata=metadata,
    )
    return Draft(document, reading.excerpts)
