"""A long text's words without their order, at far less cost than reading them one by one.

No word reaches across white space, so each run of other characters is analysed once and kept.
"""

from array import array
from typing import NamedTuple

import numpy as np

from longmemory.search.arrays import Ints, runs
from longmemory.search.text import stored_terms, vectors
from longmemory.search.text.words import words

_CACHED_RUNS = 100_000  # About 25 MB.
_CACHED_CHARS = 40


class Bag(NamedTuple):
    terms: bytes  # as stored, without vectors
    words: int
    pieces: Ints  # The rows of the vector table that spell it in lower case.


class _Runs(dict[str, tuple[bytes, int, bytes]]):
    """A dict, since a look-up in it costs half as much as a call to a cached function."""

    def __missing__(self, run: str) -> tuple[bytes, int, bytes]:
        found, pieces = words(run), vectors.pieces(run.lower())
        terms = [term for word in found for term in (word.term, *word.parts)]
        analysed = array("q", terms).tobytes(), len(found), array("H", pieces).tobytes()
        if len(self) >= _CACHED_RUNS:  # Common words are met early, so the older half stays.
            for newer in list(self)[_CACHED_RUNS // 2 :]:
                self.pop(newer, None)
        if len(run) <= _CACHED_CHARS:
            self[run] = analysed
        return analysed


_runs = _Runs()


def bag_of(text: str) -> Bag:
    held, counts, pieces = zip((b"", 0, b""), *map(_runs.__getitem__, text.split()), strict=True)
    terms = np.sort(np.frombuffer(b"".join(held), np.int64))
    starts, sizes = runs(terms)
    stored = stored_terms.of_counts(terms[starts], sizes)
    return Bag(stored, sum(counts), np.frombuffer(b"".join(pieces), np.uint16))
