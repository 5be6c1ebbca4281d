"""The vectors of a corpus's entries, and how close each is to a query's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from longmemory.search.arrays import Floats, Ints, joined, unit
from longmemory.search.text.vectors import DIMENSIONS, LENGTH

CENTRE_PRIOR = 20  # entries' worth of pull towards zero: the mean of a few says nothing
BLOCK_ROWS = 256  # turned into floats at a time, to stay in the processor's cache


@dataclass
class Meanings:
    table: Ints  # a byte a dimension
    total: Ints  # of all the rows, kept up so that a save need not add them again
    centre: Floats | None = None  # of the whole scope, if these are a part of it
    _distances: Floats | None = None  # from the mean

    @classmethod
    def of(cls, blobs: Sequence[bytes]) -> Self:
        table = np.frombuffer(b"".join(blobs), np.int8).reshape(-1, DIMENSIONS)
        return cls(table, table.sum(axis=0, dtype=np.int32))

    def plus(self, other: "Meanings") -> "Meanings":
        return Meanings(np.concatenate([self.table, other.table]), self.total + other.total)

    def take(self, rows: Ints) -> "Meanings":
        left_out = np.delete(self.table, rows, axis=0).sum(axis=0, dtype=np.int32)
        return Meanings(self.table.take(rows, axis=0), self.total - left_out)

    def cosines(self, vector: Floats) -> Floats:
        """Measured from the mean, so that what all the entries share counts for nothing."""
        if (mean := self.centre) is None:
            mean = self.total.astype(np.float32) / (LENGTH * (len(self.table) + CENTRE_PRIOR))
        direction = unit(vector - mean)
        if self._distances is None:
            along, along_mean = self._times(direction, mean)
            self._distances = np.sqrt(np.maximum(1 - 2 * along_mean + mean @ mean, 0.01))
        else:
            (along,) = self._times(direction)
        return (along - mean @ direction) / self._distances

    def _times(self, *vectors: Floats) -> list[Floats]:
        starts = range(0, len(self.table), BLOCK_ROWS)
        blocks = (self.table[at : at + BLOCK_ROWS].astype(np.float32) for at in starts)
        products = [[block @ vector for vector in vectors] for block in blocks]
        return [joined(parts) / LENGTH for parts in zip(*products, strict=True)]
