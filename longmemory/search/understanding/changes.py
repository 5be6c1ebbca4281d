"""Which earlier fact each fact ends, if any.

A fact's links depend only on the facts before it, so a save adds links and alters none.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from longmemory.search.arrays import Floats, Ints
from longmemory.search.understanding.networks import log_odds, probability, softmax

WINDOW = 2048  # earlier facts that each is compared with
CANDIDATES = 10  # of those, the closest, which the network then weighs
BLOCK = 128
AREA_WEIGHT = 0.55  # of the same area, against the same meaning
FAINTEST, LIKELY, VERY_LIKELY = 0.005, 0.35, 0.7


class Statements(NamedTuple):
    """Facts in time order, as far as linking needs them."""

    ref: Ints
    session: Ints  # of a chat line; a plain memory has a number of its own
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
    return Links.joined([_links(facts, pairs) for pairs in candidate_pairs(facts, first)])


def _links(facts: Statements, pairs: Pairs) -> Links:
    odds = np.where(pairs.is_real, log_odds("changes", pairs.features), -np.inf)
    ends_nothing = np.zeros((len(odds), 1), np.float32)
    probabilities = softmax(np.hstack([odds, ends_nothing]))[:, :-1]
    # A remark such as "Could not find my passport number" ends nothing.
    probabilities *= np.minimum(2.5 * probability(facts.odds[pairs.new, :1]), 1)
    likely = probabilities > FAINTEST
    return Links(pairs.old[likely], pairs.new[likely.nonzero()[0]], probabilities[likely])


def candidate_pairs(facts: Statements, first: int = 0) -> Iterator[Pairs]:
    places = np.hstack([facts.vectors, AREA_WEIGHT**0.5 * facts.about])
    # Blocks lie at fixed places, so that a fact's window is the same wherever `first` is.
    for block in range(first - first % BLOCK, len(facts.ref), BLOCK):
        start, lowest = max(block, first, 1), max(block - WINDOW, 0)
        if not len(new := np.arange(start, min(block + BLOCK, len(facts.ref)))):
            continue
        closeness = places[start : new[-1] + 1] @ places[lowest : new[-1]].T
        closeness[:, start - lowest :][new[:, None] <= new[:-1]] = -np.inf
        count = min(CANDIDATES, closeness.shape[1])
        old = closeness.argpartition(-count)[:, -count:] + lowest
        # A long text's passages don't end each other.
        is_real = (old < new[:, None]) & (facts.ref[old] != facts.ref[new, None])
        yield Pairs(new, old, _features(facts, new, old, is_real), is_real)


def _features(facts: Statements, new: Ints, old: Ints, is_real: Ints) -> Floats:
    cosines = np.vecdot(facts.vectors[old], facts.vectors[new, None])
    overlaps = np.vecdot(facts.about[old], facts.about[new, None])
    # By keyword, candidate and fact: NumPy is quick where the last axis is long.
    own, others = facts.keywords[new].T.copy(), facts.keywords[old].T.copy()
    shared = (own[:, None] == others[:, None]).any(axis=0) & (own[:, None] > 0)
    holders = np.maximum((shared & is_real.T).sum(axis=1, keepdims=True, dtype=np.float32), 1)
    closeness = (cosines + AREA_WEIGHT * overlaps) * is_real
    columns = [
        3 * (closeness - closeness.max(axis=1, keepdims=True)),
        3 * (closeness - closeness.mean(axis=1, keepdims=True)),
        3 * cosines,
        2 * overlaps,
        np.log1p(shared.sum(axis=0).T),
        np.log1p((shared / holders).sum(axis=0).T),
        facts.session[old] == facts.session[new, None],
        *np.moveaxis(facts.odds[old] / 3, -1, 0),
        *np.broadcast_to(facts.odds[new].T[..., None] / 3, (3, *old.shape)),
    ]
    return np.stack(columns, axis=-1, dtype=np.float32)
