"""Writes to the index. The caller holds the write transaction."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from longmemory.core.db import sql
from longmemory.index.models import Entry, Scope, new_key
from longmemory.index.postings import Posting, postings
from longmemory.search.embeddings import storage as embeddings
from longmemory.search.storage import tables
from longmemory.search.storage.corpus import Row
from longmemory.search.storage.tables import CHUNK, SERIAL_BITS, Rows, ScopeState
from longmemory.search.text import stored_terms
from longmemory.search.text.analysis import TRAITS, Analysed, Passage, analyse
from longmemory.search.text.stored_terms import StoredTerms
from longmemory.search.text.vectors import DIMENSIONS
from longmemory.search.text.words import label_term

__all__ = [
    "Analysed",
    "Item",
    "add",
    "analyse",
    "clear_scope",
    "create_scope",
    "drop_scope",
    "faults",
    "post_entries",
    "refs",
    "remove",
    "shrink",
    "stale_refs",
]


class Item(NamedTuple):
    ref: int  # the id of the caller's row
    analysed: Analysed
    expires_at: datetime | None = None
    labels: Sequence[str] = ()  # what `matching.match` can filter by


def create_scope(*, tenant_id: int) -> Scope:
    return Scope.objects.create(tenant_id=tenant_id)


def add(scope_id: int, items: Iterable[Item]) -> None:
    rows = _rows(items)
    for some in sql.chunks(rows, CHUNK):
        _insert(scope_id, some)


def remove(scope_id: int, refs: Collection[int]) -> None:
    ids = tables.ids_of_refs(scope_id, refs).tolist()
    for some in sql.chunks(ids, CHUNK):
        _delete(scope_id, some)


def shrink(scope_id: int, count: int = CHUNK) -> bool:
    """Remove some entries, if any are left: a way to empty a scope in short transactions."""
    for scope in tables.states([scope_id]):
        if ids := tables.last_ids(scope.ids, count).tolist():
            _delete(scope_id, ids)
            return True
    return False


def drop_scope(scope_id: int) -> None:
    while shrink(scope_id):
        pass
    Scope.objects.filter(pk=scope_id).delete()


def clear_scope(scope_id: int) -> None:
    """Empty a damaged scope. Its postings can't be removed, and are lost with the old key."""
    Entry.objects.filter(scope_id=scope_id).delete()
    Scope.objects.filter(pk=scope_id).update(key=new_key(), entries=0, words=0, terms=0)
    embeddings.delete_range(range(scope_id << SERIAL_BITS, scope_id + 1 << SERIAL_BITS))


def post_entries(scope_id: int) -> None:
    """Write the postings of entries that were copied from another database."""
    (scope,) = tables.states([scope_id])
    for rows in tables.rows_in(scope.ids):
        postings().add(_postings(scope, rows))


def refs(scope_id: int) -> set[int]:
    return set(Entry.objects.filter(scope_id=scope_id).values_list("ref", flat=True))


def stale_refs(scope_id: int, items: Sequence[Item]) -> set[int]:
    """The refs of items that aren't held as given. Vectors may round otherwise on another CPU."""
    held = tables.rows_of(tables.ids_of_refs(scope_id, [item.ref for item in items]))
    unequal = {row[1:-1] for row in held} ^ {row[1:-1] for row in _rows(items)}
    return {ref for ref, *_ in unequal}


def faults(scope_id: int) -> list[str]:
    """How a scope's counts and postings disagree with its entries. Call it in a transaction."""
    return [fault for scope in tables.states([scope_id]) for fault in _faults(scope)]


def _faults(scope: ScopeState) -> list[str]:
    counts, holders, serials = Counter[str](), Counter[str](), Counter[str]()
    for rows in tables.rows_in(scope.ids):
        if not all(map(_is_well_formed, rows)):
            return ["has damaged entries"]
        counts.update(_counts(rows))
        for entry, tokens in _postings(scope, rows):
            holders.update(tokens.split())
            serials.update(dict.fromkeys(tokens.split(), entry - scope.ids.start))
    expected = {(token, count, serials[token]) for token, count in holders.items()}
    checks = {
        "has wrong counts": counts
        == Counter(entries=scope.entries, words=scope.words, terms=scope.terms),
        "has postings that disagree with its entries": (
            expected == set(postings().totals(scope.prefix, scope.ids))
        ),
    }
    return [fault for fault, passed in checks.items() if not passed]


def _rows(items: Iterable[Item]) -> list[Row]:
    return [
        Row(0, ref, analysed.occurred_at, expires_at.timestamp() if expires_at else None, *passage)
        for ref, analysed, expires_at, labels in items
        for passage in (_labelled(analysed, labels) if labels else analysed.passages)
    ]


def _labelled(analysed: Analysed, labels: Sequence[str]) -> list[Passage]:
    terms = stored_terms.of_counts(np.array([*map(label_term, labels)]), 1)
    return [passage._replace(terms=passage.terms + terms) for passage in analysed.passages]


def _insert(scope_id: int, new: Sequence[Row]) -> None:
    scope = tables.count_change(scope_id, **_counts(new))
    rows: Rows = [(id_, *row[1:]) for id_, row in zip(scope.ids[-len(new) :], new, strict=True)]
    tables.insert(scope_id, rows)
    postings().add(_postings(scope, rows))


def _delete(scope_id: int, ids: Sequence[int]) -> None:
    rows = tables.delete(ids)
    scope = tables.count_change(scope_id, **{name: -n for name, n in _counts(rows).items()})
    embeddings.delete(ids)
    tables.log_removal(scope, [row[0] for row in rows])
    postings().remove(_postings(scope, rows))


def _counts(rows: Sequence[tuple]) -> dict[str, int]:
    traits = np.frombuffer(b"".join([traits for *_, traits, _, _ in rows]), TRAITS)
    items = np.frombuffer(b"".join([terms for *_, terms, _ in rows]), stored_terms.ITEM)
    terms = int(np.count_nonzero(items & stored_terms.IS_TERM))
    return {"entries": len(rows), "words": int(traits["words"].sum()), "terms": terms}


def _postings(scope: ScopeState, rows: Rows) -> list[Posting]:
    stored = StoredTerms.of([terms for *_, terms, _ in rows])
    text = scope.token_text(stored.terms)
    width = len(text) // max(len(stored.places), 1)
    spans = pairwise(accumulate(stored.sizes.tolist(), initial=0))
    texts = (text[width * start + 1 : width * end] for start, end in spans)
    return [(row[0], tokens) for row, tokens in zip(rows, texts, strict=True)]


def _is_well_formed(row: tuple) -> bool:
    *_, traits, terms, vector = row
    return (len(traits), len(terms) % stored_terms.ITEM.itemsize, len(vector)) == (
        TRAITS.itemsize,
        0,
        DIMENSIONS,
    )
