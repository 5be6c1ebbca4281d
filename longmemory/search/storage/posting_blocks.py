"""Which entries of a sketch hold each term, at two bytes a posting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from longmemory.search.arrays import Ints, Mask, ranges, runs

MAX_ROWS = 2**16
MAX_POSTINGS = 1_000_000  # bounds the work and the memory that changing one block takes
MERGE_RATIO = 4  # a block absorbs the later ones once they have a quarter of its size


def short_terms(terms: Ints) -> Ints:
    """The first half of each term's hash, which is enough to pick candidates by."""
    return (terms >> 32).astype(np.int32)


@dataclass(frozen=True)
class PostingBlock:
    """Of `size` consecutive entries. Those with `terms[i]` are `rows[starts[i]:starts[i + 1]]`."""

    size: int
    terms: Ints
    starts: Ints
    rows: Ints

    @classmethod
    def of(cls, size: int, terms: Ints, rows: Ints) -> Self:
        pairs = terms.astype(np.int64)
        pairs <<= 16
        pairs |= rows
        pairs.sort()
        rows = pairs.astype(np.uint16)
        pairs >>= 16
        starts, _ = runs(pairs)
        distinct = pairs[starts].astype(np.int32)
        return cls(size, distinct, np.append(starts, len(rows)).astype(np.int32), rows)

    @classmethod
    def joined(cls, blocks: Sequence[Self]) -> Self:
        if len(blocks) == 1:
            return blocks[0]
        firsts = np.cumsum([0, *(block.size for block in blocks)]).tolist()
        terms = np.concatenate([block.terms.repeat(np.diff(block.starts)) for block in blocks])
        rows = [block.rows + first for block, first in zip(blocks, firsts, strict=False)]
        return cls.of(firsts[-1], terms, np.concatenate(rows))

    def keeping(self, kept: Mask) -> "PostingBlock":
        if kept.all():
            return self
        held = kept[self.rows]
        terms = self.terms.repeat(np.diff(self.starts))[held]
        return self.of(int(kept.sum()), terms, (kept.cumsum() - 1)[self.rows[held]])

    def look_up(self, terms: Ints) -> tuple[Ints, Ints]:
        """How many entries hold each of the short terms, and their rows, term after term."""
        starts = self.starts[self.terms.searchsorted(terms)]
        sizes = self.starts[self.terms.searchsorted(terms, "right")] - starts
        return sizes, self.rows[ranges(starts, sizes)]

    @property
    def nbytes(self) -> int:
        return self.terms.nbytes + self.starts.nbytes + self.rows.nbytes


def merged(blocks: Sequence[PostingBlock]) -> list[PostingBlock]:
    """Few blocks, with small ones last, so that a save seldom rewrites a large one."""
    left, done = [block for block in blocks if block.size], []
    while left:
        run = [left.pop()]
        while left and _absorbs(left[-1], run):
            run.insert(0, left.pop())
        done.append(PostingBlock.joined(run))
    return done[::-1]


def _absorbs(block: PostingBlock, later: list[PostingBlock]) -> bool:
    size, postings = sum(each.size for each in later), sum(len(each.rows) for each in later)
    fits = block.size + size < MAX_ROWS and len(block.rows) + postings <= MAX_POSTINGS
    return fits and block.size <= MERGE_RATIO * size
