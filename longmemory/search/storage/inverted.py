"""Which entries hold each word, and which words mean much the same, as arrays in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from django.utils.functional import cached_property

from longmemory.search.arrays import Floats, Ints, best, runs, unit
from longmemory.search.text import vectors
from longmemory.search.text.stored_terms import StoredTerms
from longmemory.search.text.vectors import WORD_DIMENSIONS
from longmemory.search.text.words import FORM_BITS

MAX_LEXICON = 20_000
MIXER = 0x9E3779B97F4A7C15  # Multiplying by it hashes a number into the top bits.


@dataclass
class Inverted:
    """Sorted word forms. Each owns a stretch of `rows` and `counts`, `sizes` long."""

    forms: Ints
    pieces: Ints
    sizes: Ints
    rows: Ints
    counts: Ints
    inherited: "Lexicon | None" = None  # of the index that this one was made from

    @classmethod
    def of(cls, stored: StoredTerms, first_row: int) -> Self:
        rows = np.arange(first_row, first_row + len(stored.sizes), dtype=np.int32)
        pieces = stored.pieces
        forms = stored.terms | (pieces * MIXER >> 49).view(np.int64)
        order = np.argsort(forms)
        forms, rows = forms.take(order), rows.repeat(stored.sizes).take(order)
        starts, sizes = runs(forms)
        return cls(forms[starts], pieces[order[starts]], sizes, rows, stored.counts.take(order))

    @cached_property
    def starts(self) -> Ints:
        return np.concatenate(([0], self.sizes.cumsum()))

    @cached_property
    def lexicon(self) -> "Lexicon":
        self.inherited = Lexicon.of(self, self.inherited)
        return self.inherited

    def stretches(self, terms: Ints) -> tuple[Ints, Ints]:
        """The start and length of each term's stretch, over all its forms."""
        starts = self.starts[self.forms.searchsorted(terms)]
        return starts, self.starts[self.forms.searchsorted(terms | FORM_BITS)] - starts

    def plus(self, other: "Inverted") -> "Inverted":
        slots = self.forms.searchsorted(other.forms)
        new = slots == self.forms.searchsorted(other.forms, side="right")
        forms, pieces, sizes = _inserted(
            slots[new],
            (self.forms, other.forms[new]),
            (self.pieces, other.pieces[new]),
            (self.sizes, 0),
        )
        sizes[forms.searchsorted(other.forms)] += other.sizes
        places = self.starts[slots].repeat(other.sizes)
        rows, counts = _inserted(places, (self.rows, other.rows), (self.counts, other.counts))
        return Inverted(forms, pieces, sizes, rows, counts, self.inherited)

    def rearranged(self, order: Ints, row_count: int) -> "Inverted":
        """With row `order[i]` as row `i`, and without the rows that `order` leaves out."""
        numbers = np.full(row_count, -1, np.int32)
        numbers[order] = np.arange(len(order))
        rows = numbers.take(self.rows)
        kept = rows >= 0
        sizes = np.add.reduceat(kept, self.starts[:-1], dtype=np.int64)
        used = sizes > 0
        forms, pieces = self.forms[used], self.pieces[used]
        return Inverted(forms, pieces, sizes[used], rows[kept], self.counts[kept], self.inherited)


def _inserted(places: Ints, *columns: tuple[Ints, Ints | int]) -> Iterator[Ints]:
    """`np.insert` of new values into each column, at the same sorted places."""
    places = places + np.arange(len(places))
    is_old = np.ones(len(columns[0][0]) + len(places), bool)
    is_old[places] = False
    for old, new in columns:
        column = np.empty(len(is_old), old.dtype)
        column[is_old], column[places] = old, new
        yield column


@dataclass(frozen=True)
class Lexicon:
    """The vectors of an index's words."""

    slots: Ints  # in the index's `forms`
    forms: Ints
    vectors: Floats

    @classmethod
    def of(cls, index: Inverted, earlier: "Lexicon | None" = None) -> Self:
        slots = np.flatnonzero(index.pieces)
        if len(slots) > MAX_LEXICON:
            slots = np.sort(slots[best(index.sizes[slots].astype(float), MAX_LEXICON)])
        forms, pieces = index.forms[slots], index.pieces[slots]
        if earlier is None or not len(earlier.forms):
            return cls(slots, forms, unit(vectors.of_words(pieces, WORD_DIMENSIONS)))
        if np.array_equal(forms, earlier.forms):
            return cls(slots, forms, earlier.vectors)
        places = earlier.forms[:-1].searchsorted(forms)
        new = earlier.forms[places] != forms
        table = earlier.vectors.take(places, axis=0)
        table[new] = unit(vectors.of_words(pieces[new], WORD_DIMENSIONS))
        return cls(slots, forms, table)
