"""Which earlier fact each fact ends, if any.

A fact's links depend only on the facts before it, so a save adds links and alters none.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from longmemory.search.arrays import Floats, Ints, Mask
from longmemory.search.understanding.networks import log_odds, softmax

WINDOW = 2048  # earlier facts that each is compared with
CANDIDATES = 8  # of those, the closest, which the network then weighs
BLOCK = 256
AREA_WEIGHT = 0.55  # of the same area, against the same meaning
FAINTEST, LIKELY, VERY_LIKELY = 0.02, 0.35, 0.7
DAY = 24 * 60 * 60


class Statements(NamedTuple):
    """Facts in time order, as far as linking needs them."""

    ref: Ints
    occurred_at: Floats
    odds: Floats  # fact, change and changeable
    about: Floats
    vectors: Floats
    keywords: Ints


class Links(NamedTuple):
    """`new` ends `old` with that probability. They are in the order of `new`."""

    old: Ints
    new: Ints
    probability: Floats

    @classmethod
    def joined(cls, several: list[Self]) -> "Links":
        return Links(*map(np.concatenate, zip(NO_LINKS, *several, strict=True)))

    def before(self, new: int) -> "Links":
        return Links(*(column[: self.new.searchsorted(new)] for column in self))


NO_LINKS = Links(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32))


class Pairs(NamedTuple):
    """For each of some facts, its candidates."""

    new: Ints
    old: Ints
    features: Floats
    is_real: Ints  # The first facts have too few before them.


def find_links(facts: Statements, first: int) -> Links:
    """Those of the facts from `first` on."""
    return Links.joined([_links(pairs) for pairs in candidate_pairs(facts, first)])


def _links(pairs: Pairs) -> Links:
    odds = np.where(pairs.is_real, log_odds("changes", pairs.features), -np.inf)
    ends_nothing = np.zeros((len(odds), 1), np.float32)
    probabilities = softmax(np.hstack([odds, ends_nothing]))[:, :-1]
    likely = probabilities > FAINTEST
    return Links(pairs.old[likely], pairs.new[likely.nonzero()[0]], probabilities[likely])


def candidate_pairs(facts: Statements, first: int = 0) -> Iterator[Pairs]:
    for start in range(max(first, 1), len(facts.ref), BLOCK):
        new = np.arange(start, min(start + BLOCK, len(facts.ref)))
        earlier = slice(max(start - WINDOW, 0), new[-1])
        cosines = facts.vectors[new] @ facts.vectors[earlier].T
        overlaps = facts.about[new] @ facts.about[earlier].T
        places = np.arange(earlier.start, earlier.stop, dtype=np.int32)
        distances = new[:, None].astype(np.int32) - places
        # A long text's passages don't end each other.
        allowed = (distances > 0) & (distances <= WINDOW)
        allowed &= facts.ref[new, None] != facts.ref[earlier]
        columns = _closest(cosines + AREA_WEIGHT * overlaps, allowed)
        closest = np.arange(len(new))[:, None], columns
        old, is_real = columns + earlier.start, allowed[closest]
        features = _features(facts, new, old, is_real, cosines[closest], overlaps[closest])
        yield Pairs(new, old, features, is_real)


def _closest(closeness: Floats, allowed: Mask) -> Ints:
    """The best columns of each row. They ride in the low bits, as `argpartition` is slow."""
    count, bits = min(CANDIDATES, closeness.shape[1]), (WINDOW + BLOCK).bit_length()
    keys = ((closeness + 1.5) * 2 ** (29 - bits)).astype(np.int32) * allowed << bits
    keys |= np.arange(keys.shape[1], dtype=np.int32)
    keys.partition(-count)
    return keys[:, -count:] & 2**bits - 1


def _features(
    facts: Statements, new: Ints, old: Ints, is_real: Ints, cosines: Floats, overlaps: Floats
) -> Floats:
    # By keyword, candidate and fact: NumPy is quick where the last axis is long.
    own, others = facts.keywords[new].T.copy(), facts.keywords[old].T.copy()
    shared = (own[:, None] == others[:, None]).any(axis=0) & (own[:, None] > 0)
    holders = np.maximum((shared & is_real.T).sum(axis=1, keepdims=True, dtype=np.float32), 1)
    days = np.maximum(facts.occurred_at[new, None] - facts.occurred_at[old], 0) / DAY
    columns = [
        3 * cosines,
        2 * overlaps,
        np.log1p(shared.sum(axis=0, dtype=np.float32)).T,
        np.log1p((shared / holders).sum(axis=0)).T,
        np.log1p(np.minimum(days, 200)) / 3,
        *np.moveaxis(facts.odds[old] / 3, -1, 0),
        *np.broadcast_to(facts.odds[new].T[..., None] / 3, (3, *old.shape)),
    ]
    return np.stack(columns, axis=-1, dtype=np.float32)
