"""A scope's entries as arrays, in the order they happened. A change makes a new corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from django.utils.functional import cached_property

from longmemory.search.arrays import Floats, Ints, Mask, ranges
from longmemory.search.storage.inverted import Inverted
from longmemory.search.storage.meanings import Meanings
from longmemory.search.storage.timeline import Entries, Timeline
from longmemory.search.text.analysis import TRAITS
from longmemory.search.text.stored_terms import StoredTerms
from longmemory.search.text.vectors import DIMENSIONS
from longmemory.search.text.words import FORM_BITS
from longmemory.search.understanding.facts import Facts

RARE = 3  # a word is rare if no more entries hold it
LINKING = 15  # and it still links them if no more do
BYTES_AN_ENTRY = DIMENSIONS + 396  # its vector, its traits and what is derived from them
BYTES_A_POSTING = 6
BYTES_A_FORM = 48
BYTES_OF_OBJECTS = 10_000


class Row(NamedTuple):
    """An entry as the database holds it."""

    id: int
    ref: int
    occurred_at: float
    expires_at: float | None
    traits: bytes
    terms: bytes
    vector: bytes


def columns(rows: Sequence[tuple]) -> list[list[Any]]:
    """`zip` would make an iterator for each row, and so set off the garbage collector."""
    return [list(map(itemgetter(place), rows)) for place in range(len(Row._fields))]


@dataclass
class Corpus:
    entries: Entries
    meanings: Meanings
    index: Inverted
    _earlier_facts: Facts | None = None  # of the corpus that this one was made from

    @classmethod
    def of(cls, rows: Sequence[tuple]) -> "Corpus":
        """From rows shaped like `Row`, in any order."""
        return cls._unordered(rows)._in_time_order()

    @classmethod
    def part(cls, rows: Sequence[tuple], places: Ints, centre: Floats) -> "Corpus":
        """Some of a scope's rows, in the order of their ids, with their places in the whole."""
        corpus = cls.of(rows)
        in_order = places[np.sort(corpus.entries.id).searchsorted(corpus.entries.id)]
        corpus.timeline, corpus.meanings.centre = Timeline.of(corpus.entries, in_order), centre
        return corpus

    @classmethod
    def _unordered(cls, rows: Sequence[tuple], first_row: int = 0) -> "Corpus":
        ids, refs, times, expiries, traits, terms, vectors = columns(rows)
        records = np.frombuffer(b"".join(traits), TRAITS)
        entries = Entries(
            id=np.array(ids, np.int64),
            ref=np.array(refs, np.int64),
            occurred_at=np.array(times, np.float64),
            expires_at=np.array(expiries, np.float64),  # never is NaN
            **{name: records[name].copy() for name in TRAITS.names or ()},
        )
        index = Inverted.of(StoredTerms.of(terms), first_row)
        return cls(entries, Meanings.of(vectors), index)

    def __len__(self) -> int:
        return len(self.entries)

    def plus(self, rows: Sequence[tuple]) -> "Corpus":
        if not len(self):
            return self.of(rows)
        new = self._unordered(rows, first_row=len(self))
        entries = Entries.joined([self.entries, new.entries])
        meanings, index = self.meanings.plus(new.meanings), self.index.plus(new.index)
        return Corpus(entries, meanings, index, self._earlier_facts)._in_time_order()

    def keeping(self, kept: Mask) -> "Corpus":
        return self._rearranged(np.flatnonzero(kept))

    def _in_time_order(self) -> "Corpus":
        order = self.entries.reading_order()
        return self if (order[1:] > order[:-1]).all() else self._rearranged(order)

    def _rearranged(self, order: Ints) -> "Corpus":
        index = self.index.rearranged(order, len(self))
        entries, meanings = self.entries.take(order), self.meanings.take(order)
        return Corpus(entries, meanings, index, self._earlier_facts)

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline.of(self.entries)

    @cached_property
    def facts(self) -> Facts:
        self._earlier_facts = Facts.of(self.timeline, self.meanings.table, self._earlier_facts)
        return self._earlier_facts

    @cached_property
    def novelty(self) -> Floats:
        """Grows with the words in each entry that hardly any other has."""
        rare = self.index.rows[(self.index.sizes <= RARE).repeat(self.index.sizes)]
        return np.log1p(np.bincount(rare, minlength=len(self)), dtype=np.float32)

    def shared_rare_words(self, row: int, ignored: Ints) -> Floats:
        """How much of its rarer vocabulary each other entry shares with this one."""
        index, words = self.index, self.entries.words
        slots = index.starts.searchsorted(np.flatnonzero(index.rows == row), "right") - 1
        slots = slots[index.sizes[slots] <= LINKING]
        slots = slots[(index.forms[slots, None] & ~FORM_BITS != ignored).all(axis=1)]
        sizes = index.sizes[slots]
        rows = index.rows[ranges(index.starts[slots], sizes)]
        # The rarer a word the more it counts, against the mean length of the two entries.
        shared = np.bincount(rows, (10 / np.maximum(sizes - 1, 1)).repeat(sizes), len(self))
        overlap: Floats = shared / np.sqrt((words + 5) * (words[row] + 5))
        return overlap * (self.entries.ref != self.entries.ref[row])

    @property
    def nbytes(self) -> int:
        postings = len(self.index.rows) * BYTES_A_POSTING + len(self.index.forms) * BYTES_A_FORM
        arrays = len(self) * BYTES_AN_ENTRY + postings + self.index.lexicon.vectors.nbytes
        return BYTES_OF_OBJECTS + arrays


EMPTY = Corpus.of([])
