"""The index of notes' metadata, which the `metadata` filter reads."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import Aggregate, QuerySet, TextField
from numpy.typing import NDArray

from longmemory.core.db import sql
from longmemory.core.db.labels import Condition, parse_filter, terms_of
from memories.models import Label, Note


def add_labels(notes: Sequence[Note]) -> None:
    if rows := [(n.store_id, n.pk, term) for n in notes for term in terms_of(n.metadata)]:
        statement = "INSERT INTO memories_label (store_id, note_id, term) VALUES (%s, %s, %s)"
        sql.execute_many(statement, rows)


def remove_labels(note_ids: Sequence[int]) -> None:
    sql.execute(f"DELETE FROM memories_label WHERE note_id IN ({sql.marks(note_ids)})", note_ids)


def filter_by_labels(
    notes: QuerySet[Note], store_ids: Any, wanted: Mapping[str, Any]
) -> QuerySet[Note]:
    """Those of some stores' notes whose metadata passes the filter."""
    for condition in parse_filter(wanted):
        ids = labels_meeting(condition, store_ids).values("note_id")
        notes = notes.exclude(pk__in=ids) if condition.is_negated else notes.filter(pk__in=ids)
    return notes


def labelled_ids(store_ids: Sequence[int], wanted: Mapping[str, Any]) -> NDArray[np.int64]:
    """The ids of the stores' notes whose metadata passes the filter. An id may be there twice."""
    found = None
    for condition in sorted(parse_filter(wanted), key=lambda each: each.is_negated):
        ids = id_array(labels_meeting(condition, store_ids), "note_id")
        if found is None and not condition.is_negated:
            found = ids
            continue
        found = id_array(Note.objects.filter(store__in=store_ids)) if found is None else found
        found = found[np.isin(found, ids, invert=condition.is_negated)]
    return id_array(Note.objects.filter(store__in=store_ids)) if found is None else found


def labels_meeting(condition: Condition, store_ids: Any) -> QuerySet[Label]:
    return Label.objects.filter(condition.on_terms, store__in=store_ids)


def id_array(rows: QuerySet[Any], column: str = "id") -> NDArray[np.int64]:
    """A column of ids, fetched as one string: several times as fast as a row for each."""
    is_sqlite = connection.vendor == "sqlite"
    template = (
        "group_concat(%(expressions)s)" if is_sqlite else "string_agg(%(expressions)s::text, ',')"
    )
    joined = rows.aggregate(ids=Aggregate(column, template=template, output_field=TextField()))
    return np.fromstring(joined["ids"] or "", np.int64, sep=",")
