"""Static word vectors: a table look-up, with no model to run and nothing to download."""

import gzip
from collections.abc import Sequence
from functools import cache, lru_cache, partial, reduce
from pathlib import Path

import numpy as np
from tokenizers import CompiledTokenizer, Tokenizer

from longmemory.search.arrays import Floats, Ints, unit

FILES = Path(__file__).with_name("wordllama")
PIECES, DIMENSIONS = 32_000, 256
WORD_DIMENSIONS = 128  # the table is trained so that its first columns work alone
PIECES_PER_WORD = 4
NO_PIECE = 0
SCALE = 256  # of the table's integers
CODE_WEIGHT = 8.0  # for a word with no vector, about that of an everyday noun
LENGTH = 400  # of a stored vector: a byte then holds five times a typical component


def pieces(text: str) -> list[int]:
    """The rows of the table that spell a text."""
    return _tokenizer().encode(text, add_special_tokens=False).ids


def of_text(text_pieces: Sequence[int] | Ints) -> Floats:
    return unit(_table().take(text_pieces, axis=0).sum(axis=0, dtype=np.float32))


def packed_pieces(word: str) -> int:
    """A word's first pieces, in one 64-bit number."""
    return sum(piece << 16 * place for place, piece in enumerate(pieces(word)[:PIECES_PER_WORD]))


def of_words(packed: Ints, dimensions: int = DIMENSIONS) -> Floats:
    """A word's vector is the longer, the more it says."""
    word_pieces = packed.view("<u2").reshape(-1, PIECES_PER_WORD)
    rows = word_pieces.T * np.intp(DIMENSIONS // dimensions)
    table = _table().reshape(-1, dimensions)  # `take` is quicker than an index with a slice.
    return reduce(np.add, map(partial(table.take, axis=0), rows)).astype(np.float32)


def of_pieces(rows: Ints) -> Floats:
    return _table()[rows].astype(np.float32) / SCALE


@lru_cache(maxsize=20_000)
def weight_of_word(packed: int) -> float:
    """How much a word says."""
    if not packed:
        return CODE_WEIGHT
    rows = [packed >> 16 * place & 0xFFFF for place in range(PIECES_PER_WORD)]
    vector = _table().take(rows, axis=0).sum(axis=0, dtype=np.float32)
    return float(np.sqrt(vector @ vector)) / SCALE


def quantised(vector: Floats) -> bytes:
    """A unit vector in one byte a dimension."""
    return np.rint(vector * LENGTH).clip(-127, 127).astype(np.int8).tobytes()


@cache
def _tokenizer() -> CompiledTokenizer:
    description = gzip.decompress((FILES / "tokenizer.json.gz").read_bytes())
    return Tokenizer.from_str(description.decode()).compile()


@cache
def _table() -> Ints:
    """As 16-bit integers on one scale, which NumPy adds quickly."""
    with np.load(FILES / "vectors.npz") as file:
        rows, scales = file["rows"], file["scales"]
    table = np.empty(rows.shape, np.int16)
    np.multiply(rows, SCALE * scales, out=table, casting="unsafe")
    table[NO_PIECE] = 0
    return table
