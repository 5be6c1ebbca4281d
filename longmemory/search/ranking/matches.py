"""Where a query's words occur in one or more corpora, and how much each is worth there."""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from operator import add
from typing import NamedTuple

import numpy as np

from longmemory.search.arrays import Floats, Ints, Mask, as_shares, joined, ranges
from longmemory.search.storage.corpus import Corpus
from longmemory.search.storage.timeline import Timeline
from longmemory.search.text.query import Query

K1, B = 0.9, 0.4  # BM25's saturation and length normalisation
PARTS_WEIGHT = 2.0  # of all a word's parts together, against its own term
ALL_PARTS = 0.9  # short of the word itself: "A1B2" has all the parts of "A2B1"
FOUND = 0.6 * ALL_PARTS  # the share of its parts that finds a word


class CorpusStats(NamedTuple):
    """The counts of a whole scope."""

    entries: int
    words: int
    holders: Ints  # how many entries hold each of the query's terms

    def plus(self, other: "CorpusStats") -> "CorpusStats":
        return CorpusStats(*map(add, self, other))


class Source(NamedTuple):
    """A scope to search: all its entries, or a shortlist with the stats of the whole."""

    corpus: Corpus
    stats: CorpusStats | None = None


def rarity(holders: Ints | Floats, entries: int) -> Floats:
    """BM25's inverse document frequency."""
    return np.log((entries + 1) / (np.minimum(holders, entries) + 0.5), dtype=np.float32)


def term_worth(query: Query, word_weights: Floats, stats: CorpusStats) -> Floats:
    """Each term's share of BM25."""
    terms = query.terms
    worth = word_weights[terms.word] * rarity(stats.holders, stats.entries) * terms.share
    worth[terms.is_part] *= PARTS_WEIGHT
    return as_shares(worth)


def saturation(counts: Ints | int, lengths: Ints | Floats, stats: CorpusStats) -> Floats:
    """BM25's factor for a term that occurs so often, in entries of so many words."""
    mean_length = max(stats.words / stats.entries, 1)
    return counts * (K1 + 1) / (lengths * (K1 * B / mean_length) + (counts + K1 * (1 - B)))


class Matches:
    """The query's postings, side by side: `term` occurs `count` times in `row` of the timeline."""

    def __init__(self, query: Query, sources: Sequence[Source]) -> None:
        self.query = query
        self.corpora = [source.corpus for source in sources]
        self.first_rows = [0, *accumulate(map(len, self.corpora[:-1]))]
        self.timeline = Timeline.joined([corpus.timeline for corpus in self.corpora])
        postings, all_stats = zip(*map(self._look_up, sources, self.first_rows), strict=True)
        self.term, self.row, self.count = map(joined, zip(*postings, strict=True))
        self.stats = reduce(CorpusStats.plus, all_stats)
        self.rarity = rarity(self.stats.holders, self.stats.entries)

    def _look_up(self, source: Source, first_row: int) -> tuple[tuple[Ints, ...], CorpusStats]:
        corpus, index = source.corpus, source.corpus.index
        starts, sizes = index.stretches(self.query.terms.terms)
        places = ranges(starts, sizes)
        terms = np.arange(len(sizes)).repeat(sizes)
        stats = source.stats or CorpusStats(len(corpus), int(corpus.entries.words.sum()), sizes)
        return (terms, index.rows[places] + first_row, index.counts[places]), stats

    def bm25(self, word_weights: Floats) -> Floats:
        """About one for an entry of average length that holds every term once."""
        worth = term_worth(self.query, word_weights, self.stats)[self.term]
        worth *= saturation(self.count, self.timeline.entries.words[self.row], self.stats)
        return np.bincount(self.row, worth, len(self.timeline)).astype(np.float32)

    def presence(self, words: Ints, rows: Ints) -> Floats:
        """For those words and rows: one where the word is there, else the share of its parts."""
        terms = self.query.terms
        across = _places(words, len(self.query.words))[terms.word][self.term]
        down = _places(rows, len(self.timeline))[self.row]
        shares = (terms.share * ALL_PARTS + ~terms.is_part)[self.term]
        # What was not asked for lands in a spare row and column.
        shape = len(words) + 1, len(rows) + 1
        sums = np.bincount(across * shape[1] + down, shares, shape[0] * shape[1])
        return np.minimum(sums.reshape(shape)[:-1, :-1], 1, dtype=np.float32)

    def found(self, words: Mask, rows: Ints) -> list[list[str]]:
        """For each row, those of the words that it holds, as they were typed."""
        numbers = np.flatnonzero(words)
        held = (self.presence(numbers, rows).T >= FOUND).tolist()
        spelt = {
            flags: self.query.as_typed(numbers[list(flags)].tolist())
            for flags in set(map(tuple, held))
        }
        return [list(spelt[tuple(flags)]) for flags in held]


def _places(chosen: Ints, count: int) -> Ints:
    """For each number below `count`, its place among the chosen, or one past the last."""
    places = np.full(count, len(chosen))
    places[chosen] = np.arange(len(chosen))
    return places
