"""Pick the entries of a scope that are worth reading in full, going by its postings."""

from collections.abc import Sequence

import numpy as np
from django.utils.functional import cached_property

from longmemory.search.arrays import Ints, Mask, best, in_periods
from longmemory.search.ranking.matches import CorpusStats, Source, rarity
from longmemory.search.ranking.scoring import Filter
from longmemory.search.storage import tables
from longmemory.search.storage.cache import Cache
from longmemory.search.storage.corpus import EMPTY, Corpus
from longmemory.search.storage.tables import ScopeState
from longmemory.search.storage.term_postings import TermPostings
from longmemory.search.text.query import Query
from longmemory.search.text.words import label_term

READ_A_HIT, MIN_READ = 3, 30


class Shortlist:
    """Entries are named by their serials. A sketch is loaded only if their times matter."""

    def __init__(
        self, query: Query, cache: Cache, scope: ScopeState, where: Filter, labels: Sequence[str]
    ) -> None:
        self.query, self.cache, self.scope, self.labels = query, cache, scope, labels
        self.since, self.before = where.since, where.before
        self.holders = TermPostings(scope, query.terms.terms.tolist(), [*map(label_term, labels)])

    def source(self, count: int) -> Source:
        ids = np.unique(self._likeliest(max(READ_A_HIT * count, MIN_READ))) + self.scope.ids.start
        corpus = Corpus.of(tables.rows_of(ids)) if len(ids) else EMPTY
        stats = CorpusStats(self.scope.entries, self.scope.words, self.holders.counts)
        return Source(corpus, stats)

    def _likeliest(self, count: int) -> Ints:
        """By the rarity of the terms that they hold, and as many again from the named periods."""
        is_limited = (self.since, self.before) != (None, None)
        if is_limited and np.count_nonzero(self._passing) <= count:
            return self._labelled(self._passing)
        terms, sizes = self.query.terms, list(map(len, self.holders.serials))
        rarities = rarity(self.holders.counts, self.scope.entries)
        worth = (self.query.weights[terms.word] * terms.share * rarities).repeat(sizes)
        serials, places = np.unique(np.concatenate(self.holders.serials), return_inverse=True)
        scores = np.bincount(places, worth)
        if is_limited:
            serials, scores = serials[self._passing[serials]], scores[self._passing[serials]]
        likeliest = serials[best(scores, count)]
        if not self.query.periods:
            return likeliest
        dated = self._passing & self._within(self.query.periods)
        both = serials[dated[serials]][best(scores[dated[serials]], count)]
        return np.concatenate([likeliest, both, self._labelled(dated)[-count:]])

    def _labelled(self, chosen: Mask) -> Ints:
        """Those of the chosen that have the labels, in order."""
        if not (self.labels and chosen.any()):
            return np.flatnonzero(chosen)
        serials = np.sort(self.holders.all_required())
        return serials[chosen[serials]]

    @cached_property
    def _passing(self) -> Mask:
        since = -np.inf if self.since is None else self.since
        return self._within([(since, np.inf if self.before is None else self.before)])

    def _within(self, periods: Sequence[tuple[float, float]]) -> Mask:
        """By serial."""
        entries = self.cache.sketch(self.scope.id, [self.scope], with_words=False).content.entries
        within = np.zeros(self.scope.next_serial, bool)
        within[entries.id - self.scope.ids.start] = in_periods(entries.occurred_at, periods)
        return within
