"""The passages of a search: the index ranks, and this reads the ones that it names."""

from typing import Any

import orjson

from documents.models import HIDDEN, Document, passage_ids
from longmemory.core.db import sql
from longmemory.core.db.labels import with_labels
from longmemory.search.passages import rank_passages
from longmemory.search.ranking.passages import PassageHit
from longmemory.search.text.query import Query

# A row for each collection, or one for each of its hidden documents.
_COLLECTIONS = (
    "SELECT c.scope_id, c.owner_id, d.id FROM documents_collection c"
    " LEFT JOIN documents_document d"
    f" ON d.collection_id = c.id AND d.state IN {tuple(map(str, HIDDEN))} WHERE"
)


def find_passages(
    query: Query,
    *,
    tenant_id: int,
    owner_id: int | None,
    knowledge_bases: list[str] | None,
    count: int,
    metadata: dict[str, Any],
) -> list[dict[str, Any]]:
    """Shaped as `PassageResult`. Call inside `reading()`, so that all its reads agree."""
    collections = _collections(tenant_id, owner_id, knowledge_bases)
    if not collections:
        return []
    shared = f"knowledge bases of {tenant_id}"
    groups = {scope_id: None if owner else shared for scope_id, owner, _ in collections}
    hidden = [passage_ids(document_id) for *_, document_id in collections if document_id]
    only = _labelled(list(groups), metadata) if metadata else None
    hits = rank_passages(query, groups, count=count, only=only, without=hidden)
    return _results(hits) if hits else []


def _labelled(scope_ids: list[int], metadata: dict[str, Any]) -> list[int]:
    """The passages of the documents whose metadata has all of these values."""
    documents = Document.objects.filter(collection__scope__in=scope_ids)
    found = with_labels(documents, metadata, "id", "passage_count")
    return [ref for document_id, count in found for ref in passage_ids(document_id)[:count]]


def _collections(tenant_id: int, owner_id: int | None, names: list[str] | None) -> list[Any]:
    named = "c.name IS NOT NULL" if names is None else f"c.name IN ({sql.marks(names) or 'NULL'})"
    return sql.rows(
        f"{_COLLECTIONS} c.owner_id = %s UNION ALL {_COLLECTIONS} c.tenant_id = %s AND {named}",
        [owner_id, tenant_id, *(names or ())],
    )


def _results(hits: list[PassageHit]) -> list[dict[str, Any]]:
    rows = sql.rows(
        "SELECT p.id, d.public_id, d.name, c.name, p.page, p.heading, p.text, d.metadata"
        " FROM documents_passage p JOIN documents_document d ON d.id = p.document_id"
        f" JOIN documents_collection c ON c.id = d.collection_id WHERE p.id IN ({sql.marks(hits)})",
        [hit.ref for hit in hits],
    )
    passages = {row[0]: row[1:] for row in rows}
    return [_result(hit, *passages[hit.ref]) for hit in hits]


def _result(hit: PassageHit, *row: Any) -> dict[str, Any]:
    public_id, name, knowledge_base, page, heading, text, metadata = row
    return {
        "id": public_id,
        "name": name,
        "knowledge_base": knowledge_base,
        "page": page,
        "heading": heading,
        "text": text,
        "metadata": orjson.loads(metadata),
        "relevance": {"score": hit.score, "matched": hit.matched, "reasons": hit.reasons},
    }
