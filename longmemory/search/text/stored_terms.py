"""How an entry's terms are stored: as 64-bit numbers, with a flag that tells the two kinds apart.

A flagged number is a term, with its count in the low bits. A word that has a vector is followed by
its pieces, which are too small to set the flag.
"""

import struct
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from longmemory.search.arrays import Ints
from longmemory.search.text.words import FORM_BITS, Word

IS_TERM = 0x8000
ITEM = np.dtype("<i8")


class StoredTerms(NamedTuple):
    """Of several entries, end to end."""

    items: Ints
    places: Ints  # of the terms among the items
    sizes: Ints  # how many terms each entry has

    @classmethod
    def of(cls, blobs: Sequence[bytes]) -> "StoredTerms":
        items = np.frombuffer(b"".join(blobs), ITEM)
        (places,) = (items.astype(np.uint16) >= IS_TERM).nonzero()
        edges = np.fromiter(map(len, (b"", *blobs)), np.int64).cumsum() // ITEM.itemsize
        firsts = places.searchsorted(edges)
        return cls(items, places, firsts[1:] - firsts[:-1])

    @property
    def terms(self) -> Ints:
        return self.items.take(self.places) & ~FORM_BITS

    @property
    def counts(self) -> Ints:
        return self.items.astype(np.uint16).take(self.places) ^ IS_TERM

    @property
    def pieces(self) -> Ints:
        """For each term, or zero."""
        following = self.items.take(self.places + 1, mode="clip")
        following *= following.astype(np.uint16) < IS_TERM
        return following.view(np.uint64)


def of_words(found: list[Word]) -> bytes:
    terms = [word.term for word in found] + [part for word in found for part in word.parts]
    pieces = {word.term: word.pieces for word in found}
    items = []
    for term, count in Counter(terms).items():
        items.append(term | IS_TERM | count)
        if packed := pieces.get(term):
            items.append(packed)
    return struct.pack(f"<{len(items)}q", *items)


def of_counts(terms: Ints, counts: Ints | int) -> bytes:
    """Without vectors."""
    return (terms | IS_TERM | counts).astype(ITEM).tobytes()
