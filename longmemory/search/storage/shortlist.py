"""Pick the entries of a scope that are worth reading in full, going by its postings."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from django.utils.functional import cached_property

from longmemory.search.arrays import Ints, Mask, best
from longmemory.search.ranking.matches import CorpusStats, Source, rarity
from longmemory.search.ranking.scoring import Filter
from longmemory.search.storage import tables
from longmemory.search.storage.corpus import EMPTY, Corpus
from longmemory.search.storage.tables import ScopeState
from longmemory.search.storage.term_postings import TermPostings
from longmemory.search.text.query import Query
from longmemory.search.text.words import label_term

PASSAGES_A_HIT, MIN_PASSAGES = 3, 30
NOTES, NOTES_IN_CONTEXT, NEWEST_NOTES = 400, 50, 200
CONTEXT = np.arange(-2, 3)


class Shortlist:
    def __init__(
        self,
        query: Query,
        scope: ScopeState,
        where: Filter,
        periods: Sequence[tuple[float, float]],
        labels: Sequence[str] = (),
    ) -> None:
        self.query, self.scope, self.where, self.periods = query, scope, where, periods
        self.holders = TermPostings(scope, query.terms.terms.tolist(), [*map(label_term, labels)])
        self.labels = labels

    def of_passages(self, count: int) -> Source:
        return self._source(self._likeliest(max(PASSAGES_A_HIT * count, MIN_PASSAGES)))

    def of_notes(self) -> Source:
        """With the lines around the likeliest, and the newest to fill up from."""
        likeliest = self._likeliest(NOTES)
        around = (likeliest[:NOTES_IN_CONTEXT, None] + CONTEXT).ravel()
        around = around[around >= self.scope.ids.start]
        included = tables.ids_of_refs(self.scope.id, self.where.include)
        return self._source(np.concatenate([likeliest, around, self._last(NEWEST_NOTES), included]))

    def _source(self, ids: Ints) -> Source:
        corpus = Corpus.of(tables.rows_of(np.unique(ids))) if len(ids) else EMPTY
        return Source(
            corpus, CorpusStats(self.scope.entries, self.scope.words, self.holders.counts)
        )

    def _likeliest(self, count: int) -> Ints:
        """By the rarity of the terms that they hold, and as many again from the named periods."""
        if self._eligible is not None and len(self._eligible) <= count:
            return self._labelled(self._eligible[self._passing(self._eligible)])
        terms, sizes = self.query.terms, list(map(len, self.holders.serials))
        if not any(sizes) and not self.periods:
            return np.empty(0, np.int64)
        rarities = rarity(self.holders.counts, self.scope.entries)
        worth = (self.query.weights[terms.word] * terms.share * rarities).repeat(sizes)
        serials, places = np.unique(np.concatenate(self.holders.serials), return_inverse=True)
        ids, scores = serials + self.scope.ids.start, np.bincount(places, worth)
        passing = self._passing(ids)
        ids, scores = ids[passing], scores[passing]
        likeliest = ids[best(scores, count)]
        if not self.periods:
            return likeliest
        dated = tables.ids_between(self.scope.id, self.periods)
        both = np.isin(ids, dated)
        latest = self._labelled(dated[self._passing(dated)])[-count:]
        return np.concatenate([likeliest, ids[both][best(scores[both], count)], latest])

    def _last(self, count: int) -> Ints:
        ids = self._eligible
        if ids is None:
            ids = tables.last_ids(self.scope.ids, count + len(self._expired))
        return ids[self._passing(ids)][-count:]

    def _labelled(self, ids: Ints) -> Ints:
        """Those with the labels, of ids that didn't come from the postings."""
        if not (self.labels and len(ids)):
            return ids
        return ids[np.isin(ids - self.scope.ids.start, self.holders.all_required())]

    def _passing(self, ids: Ints) -> Mask:
        shown = ~np.isin(ids, self._expired)
        if self.where.without:
            shown &= ~np.isin(ids, tables.ids_of_ref_ranges(self.scope.id, self.where.without))
        return shown if self._eligible is None else shown & np.isin(ids, self._eligible)

    @cached_property
    def _expired(self) -> Ints:
        return tables.expired_ids(self.scope.id, self.where.now)

    @cached_property
    def _eligible(self) -> Ints | None:
        """The entries that the filter lets through, or None for all."""
        where, chosen = self.where, []
        if where.only is not None:
            chosen.append(tables.ids_of_refs(self.scope.id, where.only))
        if (where.since, where.before) != (None, None):
            since = -np.inf if where.since is None else where.since
            before = np.inf if where.before is None else where.before
            chosen.append(tables.ids_between(self.scope.id, [(since, before)]))
        return reduce(np.intersect1d, chosen) if chosen else None
