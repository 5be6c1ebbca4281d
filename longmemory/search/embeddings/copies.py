"""Each process's copy of a scope's vectors, which the index's cache keeps with its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from django.utils.functional import cached_property

from longmemory.search.arrays import Floats, Ints, joined, packed
from longmemory.search.embeddings import storage
from longmemory.search.embeddings.profiles import Calibration
from longmemory.search.storage.cache import Cache, Copy
from longmemory.search.storage.changes import changes
from longmemory.search.storage.tables import ScopeState
from longmemory.search.understanding.facts import Facts

MAX_TABLE_BYTES = 4 * 2**20  # Of a larger scope only the signs are held, which take an eighth.
BLOCK_BYTES = 2**17  # turned into floats at a time, to stay in the processor's cache
MANY = 1000  # ids, whose places are then remembered
DERIVED_BYTES = 60  # for each entry, of what is worked out when first needed
SAMPLE = 200  # vectors that the mean is estimated from


@dataclass
class ScopeVectors:
    dimensions: int
    covered: range  # the ids that had been embedded when it was read
    ids: Ints  # in order
    signs: Ints  # 64 to a row, with the entries along the last axis
    table: Ints | None  # a byte a dimension
    inverse_lengths: Floats
    settled_facts: Facts | None = None  # of the last state in which no entry lacked its vector
    facts: Facts | None = None  # of this state
    _located: tuple[Ints, Ints, Ints] | None = None

    @classmethod
    def of(cls, rows: storage.Rows, dimensions: int) -> "ScopeVectors":
        table = storage.table_of(rows, dimensions)
        ids = np.array([id_ for id_, _ in rows], np.int64)
        lengths = np.sqrt(np.einsum("ij,ij->i", table, table, dtype=np.float32))
        return cls(dimensions, range(0), ids, packed(table > 0).T, table, 1 / (lengths + 1e-9))

    @property
    def is_large(self) -> bool:
        return self.table is None

    def locate(self, ids: Ints) -> tuple[Ints, Ints]:
        """Which of the ids have a vector here, and its place."""
        if (known := self._located) and known[0] is ids:
            return known[1:]
        (rows,) = ((self.covered.start <= ids) & (ids < self.covered.stop)).nonzero()
        places = self.ids.searchsorted(ids[rows])
        held = self.ids.searchsorted(ids[rows], "right") > places
        rows, places = rows[held], places[held]
        if len(ids) > MANY:
            self._located = ids, rows, places
        return rows, places

    def vectors(self, places: Ints) -> Floats:
        """At length one."""
        return self._rows(places) * self.inverse_lengths[places, None]

    def products(self, places: Ints, *vectors: Floats) -> Floats:
        """Vector by place."""
        table, step = self._rows(places), BLOCK_BYTES // self.dimensions
        starts = range(0, max(len(table), 1), step)
        blocks = (table[at : at + step].astype(np.float32) for at in starts)
        products = [np.array([block @ vector for vector in vectors]) for block in blocks]
        return np.concatenate(products, axis=1) * self.inverse_lengths[places]

    def differing_signs(self, direction: Floats) -> Ints:
        """Among the larger half of the direction's components."""
        sizes, differing = abs(direction), np.zeros(len(self.ids), np.int16)
        parts = zip(
            self.signs, packed(direction > 0), packed(sizes >= np.median(sizes)), strict=True
        )
        for signs, own, counted in parts:
            differing += np.bitwise_count((signs ^ own) & counted)
        return differing

    @cached_property
    def total(self) -> Floats:
        """The sum of the vectors, estimated from a sample."""
        stride = len(self.ids) // SAMPLE | 1  # odd, or it would take one side of a chat
        places = np.arange(0, len(self.ids), stride)
        return self.vectors(places).sum(axis=0) * (len(self.ids) / max(len(places), 1))

    @property
    def nbytes(self) -> int:
        arrays = self.ids, self.signs, self.table, self.inverse_lengths
        held = sum(array.nbytes for array in arrays if array is not None)
        return held + 4 * self.dimensions + DERIVED_BYTES * len(self.ids)

    def _rows(self, places: Ints) -> Ints:
        if self.table is not None:
            return self.table.take(places, axis=0)
        return storage.table_of(storage.rows_of(self.ids[places]), self.dimensions)


def vectors_of(cache: Cache, scope: ScopeState, calibration: Calibration) -> ScopeVectors:
    name = "embeddings", calibration.profile, scope.id
    empty: Copy = Copy(None, {})
    return cache.current(name, [scope], empty, partial(_updated, calibration)).content


def _updated(calibration: Calibration, copy: Copy, scopes: Sequence[ScopeState]) -> Copy:
    (scope,), dimensions = scopes, len(calibration.text_centre)
    covered = storage.embedded_ids(scope, calibration.profile)
    has_table = scope.entries * dimensions <= MAX_TABLE_BYTES
    old = copy.content
    if old is None or (has_table and old.table is None):
        old = ScopeVectors.of([], dimensions)
    kept = changes(old.ids, copy.scopes.get(scope.id), scope).kept & (old.ids < covered.stop)
    ids, lengths = [old.ids[kept]], [old.inverse_lengths[kept]]
    signs, tables = [old.signs.compress(kept, axis=1)], []
    if has_table:
        tables.append(old.table[kept])
    for rows in storage.rows_in(covered[len(old.covered) :]):
        new = ScopeVectors.of(rows, dimensions)
        ids.append(new.ids)
        lengths.append(new.inverse_lengths)
        signs.append(new.signs)
        tables += [new.table] if has_table else []
    table = joined(tables) if has_table else None
    all_signs = np.ascontiguousarray(np.hstack(signs))
    content = ScopeVectors(
        dimensions, covered, joined(ids), all_signs, table, joined(lengths), old.settled_facts
    )
    return Copy(content, {scope.id: scope}, content.nbytes)
