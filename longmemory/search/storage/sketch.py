"""Just enough of each entry to pick the ones worth reading in full. A change makes a new sketch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from django.utils.functional import cached_property

from longmemory.search.arrays import Floats, Ints, Mask
from longmemory.search.storage.posting_blocks import PostingBlock, merged, short_terms
from longmemory.search.storage.tables import Rows
from longmemory.search.text.analysis import TERM, TRAITS
from longmemory.search.text.vectors import DIMENSIONS

SAMPLE = 1000  # entries that the mean vector is estimated from
CHUNKS_A_MERGE = 4  # while loading. Unmerged blocks take more memory


class Columns(NamedTuple):
    """One array for each fact about the entries, which run along the last axis."""

    id: Ints
    ref: Ints
    occurred_at: Floats
    expires_at: Floats
    words: Floats
    signs: Ints  # of the vector's components, 64 to a row

    @classmethod
    def of(cls, rows: Rows) -> "Columns":
        ids, refs, times, expiries, traits, _, vectors = (
            zip(*rows, strict=True) if rows else [()] * 7
        )
        records = np.frombuffer(b"".join(traits), TRAITS)
        table = np.frombuffer(b"".join(vectors), np.int8).reshape(-1, DIMENSIONS)
        return cls(
            id=np.array(ids, np.int64),
            ref=np.array(refs, np.int64),
            occurred_at=np.array(times, np.float64),
            expires_at=np.array(expiries, np.float64),  # never is NaN
            words=records["words"].astype(np.float32),
            signs=np.ascontiguousarray(packed(table > 0).T),
        )


@dataclass(frozen=True)
class Sketch:
    """Of one scope or several. Each scope's entries are in the order added."""

    entries: Columns
    blocks: Sequence[PostingBlock]

    def __len__(self) -> int:
        return len(self.entries.id)

    def plus(self, chunks: Iterable[Rows], *, with_words: bool) -> "Sketch":
        parts, blocks = [self.entries], list(self.blocks)
        for rows in chunks:
            parts.append(Columns.of(rows))
            blocks += [_block(rows)] if with_words else []
            if len(parts) % CHUNKS_A_MERGE == 0:
                blocks = merged(blocks)
        if len(parts) == 1:
            return self
        columns = (np.concatenate(column, axis=-1) for column in zip(*parts, strict=True))
        return Sketch(Columns(*columns), merged(blocks))

    def keeping(self, kept: Mask) -> "Sketch":
        if kept.all():
            return self
        blocks = [block.keeping(kept[at : at + block.size]) for at, block in self.placed_blocks]
        columns = (column.compress(kept, axis=-1) for column in self.entries)
        return Sketch(Columns(*columns), merged(blocks))

    @cached_property
    def placed_blocks(self) -> list[tuple[int, PostingBlock]]:
        """Each with the row of its first entry."""
        firsts = accumulate((block.size for block in self.blocks), initial=0)
        return list(zip(firsts, self.blocks, strict=False))

    def signs(self, rows: Ints) -> Floats:
        """Row by dimension: one or minus one."""
        bits = np.unpackbits(self.entries.signs.take(rows, axis=1).T.copy().view(np.uint8), axis=1)
        return bits.astype(np.float32) * 2 - 1

    def sum_of_signs(self, among: Mask | None = None) -> Floats:
        """Estimated from a sample that doesn't depend on the order in which scopes were added."""
        rows = np.arange(len(self)) if among is None else np.flatnonzero(among)
        stride = len(rows) // SAMPLE | 1  # odd, or it would take one side of a chat
        return self.signs(rows[self.entries.id[rows] % stride == 0]).sum(axis=0) * stride

    @cached_property
    def sum_of_all_signs(self) -> Floats:
        return self.sum_of_signs()

    @cached_property
    def has_expiries(self) -> bool:
        return not np.isnan(self.entries.expires_at).all()

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in (*self.entries, *self.blocks))


def packed(bits: Mask) -> Ints:
    return np.packbits(bits, axis=-1).view(np.uint64)


def _block(rows: Rows) -> PostingBlock:
    blobs = [terms for *_, terms, _ in rows]
    sizes = np.fromiter(map(len, blobs), np.int64) // TERM.itemsize
    terms = short_terms(np.frombuffer(b"".join(blobs), TERM)["form"])
    return PostingBlock.of(len(rows), terms, np.arange(len(rows), dtype=np.uint16).repeat(sizes))


EMPTY = Sketch(Columns.of([]), [])
