"""A long text's words without their order, at far less cost than reading them one by one.

No word reaches across white space, so each run of other characters is analysed once and kept.
"""

import struct
from typing import NamedTuple

import numpy as np

from longmemory.search.arrays import Ints
from longmemory.search.text import vectors
from longmemory.search.text.analysis import TERM
from longmemory.search.text.words import FORM_BITS, words

_CACHED_RUNS = 100_000  # About 25 MB.
_CACHED_CHARS = 40
_pack = struct.Struct("<qQ").pack


class Bag(NamedTuple):
    terms: bytes  # `TERM` records
    words: int
    pieces: Ints  # The rows of the vector table that spell it.


class _Runs(dict[str, tuple[bytes, int, bytes]]):
    """A dict, since a look-up in it costs half as much as a call to a cached function."""

    def __missing__(self, run: str) -> tuple[bytes, int, bytes]:
        found, pieces = words(run), vectors.pieces(run)
        forms = [_pack(word.term | word.pieces % FORM_BITS, word.pieces) for word in found]
        forms += [_pack(part, 0) for word in found for part in word.parts]
        analysed = b"".join(forms), len(found), struct.pack(f"<{len(pieces)}H", *pieces)
        if len(self) >= _CACHED_RUNS:  # Common words are met early, so the older half stays.
            for newer in list(self)[_CACHED_RUNS // 2 :]:
                self.pop(newer, None)
        if len(run) <= _CACHED_CHARS:
            self[run] = analysed
        return analysed


_runs = _Runs()


def bag_of(text: str) -> Bag:
    forms, counts, pieces = zip((b"", 0, b""), *map(_runs.__getitem__, text.split()), strict=True)
    return Bag(_records(b"".join(forms)), sum(counts), np.frombuffer(b"".join(pieces), "<u2"))


def _records(packed: bytes) -> bytes:
    """One for each term, in one of its forms."""
    if not packed:
        return b""
    pairs = np.frombuffer(packed, "<i8")
    order = pairs[::2].argsort()
    forms = pairs[::2][order]
    terms = forms | FORM_BITS
    is_last = np.ones(len(terms), bool)
    np.not_equal(terms[:-1], terms[1:], out=is_last[:-1])
    (lasts,) = is_last.nonzero()
    records = np.empty(len(lasts), TERM)
    records["form"], records["pieces"] = forms[lasts], pairs[1::2][order[lasts]]
    lasts[1:] -= lasts[:-1].copy()
    lasts[0] += 1
    records["count"] = lasts
    return records.tobytes()
