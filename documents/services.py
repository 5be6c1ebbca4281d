"""Upload and delete documents."""

import codecs
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

import orjson

from documents import removal
from documents.models import DEFAULT_KNOWLEDGE_BASE, Collection, Document, collection_lock_key
from documents.readers import formats, isolation, limits
from documents.readers.base import UnreadableError
from documents.readers.formats import File
from documents.staging import Draft, Place, Stored, store
from longmemory.core.characters import has_control
from longmemory.core.db.transactions import writing
from longmemory.core.erasures import report_erased
from longmemory.core.errors import Invalid, NotFound, Refused, TooLarge
from longmemory.index.models import Scope
from longmemory.maintenance import erasure
from longmemory.tenants import owners
from longmemory.tenants.actors import Actor
from stores.passwords import refuse_passwords, saved_passwords

NAME_CHARS = 255
METADATA_BYTES = 64 * 1024


def upload_documents(
    *,
    actor: Actor,
    files: Sequence[File],
    knowledge_base: str | None = None,
    owner_name: str | None = None,
    metadata: dict[str, Any] | None = None,
    source: str = "",
) -> list[Stored]:
    """Store all the files or none. Each replaces the document of its name in that place."""
    place = choose_place(knowledge_base, owner_name)
    metadata = metadata or {}
    check_metadata(metadata)
    for field, value in ("knowledge_base", knowledge_base), ("metadata", metadata):
        refuse_passwords(actor.tenant_id, value, what="document", field=field)
    _check_files(files)
    drafts: list[Draft] = []
    for file in files:
        drafts.append(draft := read_file(actor=actor, file=file))
        draft.document.metadata, draft.document.source = metadata, source
        if sum(len(each.excerpts) for each in drafts) > limits.PASSAGES:
            message = f"The files make over {limits.PASSAGES:,} passages. Send fewer at a time."
            raise Invalid(message, field="file")
    return store(actor, place, drafts)


def read_file(*, actor: Actor, file: File) -> Draft:
    refuse_passwords(actor.tenant_id, file.name, what="document's name", field="file")
    try:
        reading = isolation.read(file)
    except UnreadableError as error:
        raise Invalid(f'"{file.name}" {error}.', field="file") from None
    document = Document(
        name=file.name,
        size=file.size,
        digest=digest_of(file),
        pages=reading.pages,
        pages_without_text=reading.pages_without_text,
        passage_count=len(reading.excerpts),
    )
    check_for_passwords(actor, draft := Draft(document, reading.excerpts))
    return draft


def check_for_passwords(actor: Actor, draft: Draft) -> None:
    """A password may lie across two passages, with or without a space where they were cut."""
    if passwords := saved_passwords(actor.tenant_id):
        texts = [excerpt.text for excerpt in draft.excerpts]
        headings = {excerpt.heading for excerpt in draft.excerpts}
        if any(map(passwords.found_in, ("".join(texts), " ".join(texts), headings))):
            message = f'"{draft.document.name}" contains a saved password. Remove it and try again.'
            raise Refused(message, field="file")


def digest_of(file: File) -> str:
    """Another reader, or another encoding, may read the same bytes differently."""
    digest = sha256(f"{formats.VERSION} {file.encoding}\n".encode())
    digest.update(file.data)
    return digest.hexdigest()


def delete_document(*, actor: Actor, document: Document) -> None:
    ours = Document.objects.filter(pk=document.id, collection__tenant_id=actor.tenant_id)
    if not removal.remove(document.collection, ours):
        raise NotFound("Document not found.")


def delete_knowledge_base(*, actor: Actor, name: str) -> int:
    """Delete all its documents, and count them."""
    named = Collection.objects.filter(tenant_id=actor.tenant_id, name=name)
    with writing(collection_lock_key(actor.tenant_id, name, None)):
        documents = Document.objects.filter(collection__in=named)
        if not (count := documents.count()):
            raise NotFound("Knowledge base not found.")
        report_erased(actor.tenant_id, documents.values_list("public_id", flat=True))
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
        raise Invalid(
            "Give this or user_id, not both: a document is shared or one user's own.",
            field="knowledge_base",
        )
    return Place(None, owners.check_name(owner_name))


def check_name(name: str) -> str:
    if not 0 < len(name) <= NAME_CHARS or has_control(name):
        message = f"{name[:300]!r} is not 1 to {NAME_CHARS} characters with no control character."
        raise Invalid(message, field="file")
    return name


def check_metadata(metadata: dict[str, Any]) -> None:
    if len(orjson.dumps(metadata)) > METADATA_BYTES:
        raise Invalid(f"Must be at most {METADATA_BYTES // 1024} KB as JSON.", field="metadata")


def check_encoding(name: str) -> str:
    try:
        b"a".decode(name, "replace")  # Unlike `lookup`, it refuses codecs such as zlib and idna.
    except (LookupError, ValueError):
        message = "Must name a text encoding, such as windows-1252 or utf-8."
        raise Invalid(message, field="encoding") from None
    if (name := codecs.lookup(name).name) in {"punycode", "unicode-escape", "raw-unicode-escape"}:
        raise Invalid("Must name an encoding that files are saved in.", field="encoding")
    return name


def check_size(name: str, size: int) -> None:
    if size > limits.FILE_BYTES:
        megabytes = limits.FILE_BYTES // limits.MB
        raise TooLarge(f'"{name}" is larger than {megabytes} MB.', field="file")


def _check_files(files: Sequence[File]) -> None:
    if not files:
        raise Invalid("Send at least one.", field="file")
    for file in files:
        check_size(check_name(file.name), file.size)
    for name, count in Counter(file.name for file in files).items():
        if count > 1:
            raise Invalid(f'"{name}" is sent twice, and one would replace the other.', field="file")
