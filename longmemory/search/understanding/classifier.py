"""Judge one text: a linear model over its mean vector, its strongest words and its word pairs."""

from collections.abc import Sequence
from functools import cache
from itertools import filterfalse
from math import log
from typing import NamedTuple

import numpy as np

from longmemory.search.arrays import Floats, Ints
from longmemory.search.text import vectors
from longmemory.search.text.grammar import is_foreign
from longmemory.search.text.words import Word
from longmemory.search.understanding.areas import AREAS
from longmemory.search.understanding.networks import softmax, weights

END_PIECES = 40  # Of a long text, so many are read at each end.
BUCKETS = 2**16
LEVELS = 32  # to a unit of a piece's features, which are kept in a byte each


class Odds(NamedTuple):
    """Each is log-odds: zero is even."""

    fact: float  # It tells something lasting, or is a question whose short answer would.
    change: float  # As a fact, it ends an earlier one.
    changeable: float  # As a fact, it will be ended.
    personal: float  # As a message, it needs memory.
    request: float  # As such a message, it depends on facts that it doesn't ask about.
    foreign: float  # It isn't English, so none of the others can be trusted.


class Judgement(NamedTuple):
    odds: Odds
    # The square roots of probabilities by area, so that two multiply to at most one.
    about: Floats
    depends_on: Floats


def judge(pieces: Sequence[int], vector: Floats, words: Sequence[Word]) -> Judgement:
    """`pieces` spell the text in lower case, and `vector` is their mean."""
    w, read, heads = weights(), ends(pieces), len(Odds._fields)
    strongest = piece_features().take(read, axis=0).max(axis=0)
    features = np.concatenate([vector, strongest, shape(read, words)], dtype=np.float32)
    outputs = features @ w["text.output"] + w["text.offset"]
    odds = (
        outputs[:heads] + w["text.grams"].take(grams(read), axis=0).sum(axis=0) / len(read) ** 0.5
    )
    about, depends_on = np.sqrt(softmax(outputs[heads:].reshape(2, len(AREAS))))
    if is_plainly_foreign(words):
        odds[-1] = max(odds[-1], 1)
    return Judgement(Odds(*odds.tolist()), about, depends_on)


def is_plainly_foreign(words: Sequence[Word]) -> bool:
    """A rule, since the examples can't show every script and language."""
    spelt = {word.lower: bool(word.parts) for word in words if not word.lower.isdigit()}
    if 3 * sum(word[0].isalpha() for word in filterfalse(str.isascii, spelt)) > len(spelt):
        return True
    if len(spelt) > 3 and 2 * sum(spelt.values()) > len(spelt):  # Most are in no dictionary.
        return True
    return len(spelt) > 2 and is_foreign(set(spelt))


def ends(pieces: Sequence[int]) -> list[int]:
    return [*pieces[:END_PIECES], *pieces[END_PIECES:][-END_PIECES:]] or [vectors.NO_PIECE]


def grams(pieces: list[int]) -> list[int]:
    """Each piece, and a hash of each with the one before."""
    pairs = zip([0, *pieces], pieces, strict=False)
    return pieces + [(7919 * before + 31337 * piece + 13) % BUCKETS for before, piece in pairs]


def shape(pieces: list[int], words: Sequence[Word]) -> tuple[float, float]:
    """The text's length, and the share of its words that no English dictionary has."""
    unknown = len([word for word in words if word.parts or not word.lower.isascii()])
    return log(len(pieces)) - 2.5, 4 * unknown / max(len(words), 1)


def piece_inputs(rows: Ints) -> Floats:
    """A piece's direction, and how much it says."""
    table = vectors.of_pieces(rows)
    lengths = np.sqrt(np.vecdot(table, table))[:, None]
    return np.hstack([8 * table / (lengths + 1e-6), np.log1p(lengths) - 2])


@cache
def piece_features() -> Ints:
    """The first layer sees one piece at a time, so it is worked out once for them all."""
    w, blocks = weights(), np.array_split(np.arange(vectors.PIECES), 32)
    layers = (piece_inputs(rows) @ w["text.hidden"] + w["text.bias"] for rows in blocks)
    return np.concatenate([np.rint(LEVELS * each).clip(0, 255).astype(np.uint8) for each in layers])
