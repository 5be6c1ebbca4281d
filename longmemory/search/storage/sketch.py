"""Just enough of each entry to pick the ones worth reading in full. A change makes a new sketch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from django.utils.functional import cached_property

from longmemory.search.arrays import Floats, Ints, Mask
from longmemory.search.storage.outlines import Outlines
from longmemory.search.storage.posting_blocks import PostingBlock, merged, short_terms
from longmemory.search.storage.tables import SERIAL_BITS, Rows
from longmemory.search.text.stored_terms import StoredTerms

SAMPLE = 1000  # entries that the mean vector is estimated from
FAINTEST_FACT, FAINTEST_CHANGE = 45, 0  # in the units of the entries' traits
DERIVED_BYTES = 24  # for each entry, of what is worked out when first needed
CHUNKS_A_MERGE = 4  # while loading. Unmerged blocks take more memory


@dataclass(frozen=True)
class Sketch:
    """Of one scope or several. Each scope's entries are in the order added."""

    entries: Outlines
    blocks: Sequence[PostingBlock]

    def __len__(self) -> int:
        return len(self.entries)

    def plus(self, chunks: Iterable[Rows], *, with_words: bool) -> "Sketch":
        parts, blocks = [self.entries], list(self.blocks)
        for rows in chunks:
            parts.append(Outlines.of(rows))
            blocks += [_block(rows)] if with_words else []
            if len(parts) % CHUNKS_A_MERGE == 0:
                blocks = merged(blocks)
        if len(parts) == 1:
            return self
        return Sketch(Outlines.joined(parts), merged(blocks))

    def keeping(self, kept: Mask) -> "Sketch":
        if kept.all():
            return self
        blocks = [block.keeping(kept[at : at + block.size]) for at, block in self.placed_blocks]
        return Sketch(self.entries.keeping(kept), merged(blocks))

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

    def differing_signs(self, rows: Ints, others: Ints) -> Ints:
        """Row by other."""
        signs = self.entries.signs
        bits = signs.take(rows, axis=1)[..., None] ^ signs.take(others, axis=1)[:, None]
        return np.bitwise_count(bits).sum(axis=0, dtype=np.uint16)

    def around(self, rows: Ints, steps: Sequence[int]) -> Ints:
        """Step by row: the entry so many lines on in its conversation, if that goes on so far."""
        return self._order.take(self.places[rows] + np.array(steps)[:, None], mode="clip")

    @cached_property
    def places(self) -> Ints:
        """Consecutive for lines that follow each other."""
        places = np.empty(len(self), np.int32)
        places[self._order] = np.arange(len(self))
        return places

    @cached_property
    def _order(self) -> Ints:
        entries = self.entries
        keys = entries.ref, entries.occurred_at, entries.conversation, entries.id >> SERIAL_BITS
        return np.lexsort(keys).astype(np.int32)

    @cached_property
    def newness(self) -> Floats:
        """From zero for the oldest entry to one."""
        ages = self.entries.occurred_at - self.entries.occurred_at.min()
        return (ages / max(ages.max(), 1)).astype(np.float32)

    @cached_property
    def facts(self) -> tuple[Ints, Ints, Ints]:
        """The rows of the possible facts, with their main areas and their strengths in those."""
        rows = np.flatnonzero(self.entries.strengths[0] >= FAINTEST_FACT)
        return rows, self.entries.areas.take(rows, 1), self.entries.strengths.take(rows, 1)

    @cached_property
    def changes(self) -> Ints:
        """The rows of the facts that may end an earlier one."""
        rows, _, _ = self.facts
        return rows[self.entries.change[rows] >= FAINTEST_CHANGE]

    @cached_property
    def has_expiries(self) -> bool:
        return not np.isnan(self.entries.expires_at).all()

    @property
    def nbytes(self) -> int:
        held = self.entries.nbytes + sum(block.nbytes for block in self.blocks)
        return held + DERIVED_BYTES * len(self)


def _block(rows: Rows) -> PostingBlock:
    stored = StoredTerms.of([terms for *_, terms, _ in rows])
    holders = np.arange(len(rows), dtype=np.uint16).repeat(stored.sizes)
    return PostingBlock.of(len(rows), short_terms(stored.terms), holders)


EMPTY = Sketch(Outlines.of([]), [])
