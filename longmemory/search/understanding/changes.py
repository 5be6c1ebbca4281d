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
    every_pair = log_odds("changes", pairs.features.reshape(pairs.old.size, -1))
    odds = np.where(pairs.is_real, every_pair.reshape(pairs.old.shape), -np.inf)
    ends_nothing = np.zeros((len(odds), 1), np.float32)
    probabilities = _adjusted(facts, pairs, softmax(np.hstack([odds, ends_nothing]))[:, :-1])
    likely = probabilities > FAINTEST
    return Links(pairs.old[likely], pairs.new[likely.nonzero()[0]], probabilities[likely])


def _adjusted(facts: Statements, pairs: Pairs, probabilities: Floats) -> Floats:
    """Real stores hold far more look-alikes than the examples do."""
    fact, change, changeable = facts.odds.T
    evidence = change[pairs.new, None] + changeable[pairs.old]
    gains = np.exp(0.4 * evidence.clip(0, 3.5))
    probabilities = probabilities * gains / (probabilities * (gains - 1) + 1)
    # Today's step count doesn't end yesterday's: it announces nothing, and that was no state.
    probabilities = np.minimum(probabilities, np.maximum(probability(evidence + 1.5), 0.3))
    # A remark such as "Could not find my passport number" ends nothing.
    probabilities *= np.minimum(2.5 * probability(fact[pairs.new, None]), 1)
    # Nor does a restatement, which has the same few keywords.
    own = facts.keywords[pairs.new, None]
    return probabilities * ((facts.keywords[pairs.old] != own).any(axis=2) | (own[..., -1] > 0))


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
        closest = closeness.argpartition(-count)[:, -count:].T.copy()
        old, closeness = closest + lowest, closeness[new - start, closest]
        # A long text's passages don't end each other.
        is_real = (old < new) & (facts.ref[old] != facts.ref[new])
        features = _features(facts, new, old, np.where(is_real, closeness, 0), is_real)
        yield Pairs(new, old.T, features.T.copy(), is_real.T)


def _features(facts: Statements, new: Ints, old: Ints, closeness: Floats, is_real: Ints) -> Floats:
    """By feature, candidate and new fact. NumPy is quickest with the longest axis last."""
    overlaps = np.vecdot(facts.about.take(old, axis=0), facts.about[new])
    keywords, odds = facts.keywords.T, facts.odds.T / 3
    words = keywords.take(new, axis=1)[:, None].repeat(len(old), axis=1)
    shared = (words == keywords.take(old, axis=1)[:, None]).any(axis=0) & (words > 0)
    holders = np.maximum((shared & is_real).sum(axis=1, keepdims=True, dtype=np.float32), 1)
    columns = [
        3 * (closeness - closeness.max(axis=0)),
        3 * (closeness - closeness.sum(axis=0) / len(old)),
        3 * (closeness - AREA_WEIGHT * overlaps),  # The cosine.
        2 * overlaps,
        np.log1p(shared.sum(axis=0, dtype=np.float32)),
        np.log1p((shared / holders).sum(axis=0)),
        facts.session[old] == facts.session[new],
        *odds.take(old, axis=1),
        *odds[:, None, new].repeat(len(old), axis=1),
    ]
    return np.array(columns, np.float32)
