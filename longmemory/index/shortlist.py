"""Pick a scope's likeliest entries from its postings, at a cost that hardly grows with its size."""

from functools import reduce

import numpy as np
from django.utils.functional import cached_property

from longmemory.index import storage
from longmemory.index.arrays import Ints, Mask, best
from longmemory.index.corpus import EMPTY, Corpus
from longmemory.index.matches import Census, Source, rarity
from longmemory.index.postings import postings
from longmemory.index.query import Query
from longmemory.index.ranking import Filter
from longmemory.index.storage import ScopeState

BUDGET = 16_000  # postings that a search reads to count its terms, and again to find its entries
MIN_SAMPLE, MAX_SAMPLE = 400, 2000
PASSAGES_A_HIT, MIN_PASSAGES = 3, 30
NOTES, NOTES_IN_CONTEXT, NEWEST_NOTES = 400, 50, 200
CONTEXT = np.arange(-2, 3)


class Shortlist:
    def __init__(self, query: Query, scope: ScopeState, where: Filter) -> None:
        self.query, self.scope, self.where = query, scope, where
        self.tokens = scope.tokens(query.terms.terms.tolist())
        self.sample = min(max(BUDGET // max(len(self.tokens), 1), MIN_SAMPLE), MAX_SAMPLE)
        self.holding = self._newest(self.tokens, self.sample)
        self.holders = np.array(list(map(self._estimate_holders, self.holding)), np.int64)
        self._read_on()

    def of_passages(self, count: int) -> Source:
        return self._source(self._likeliest(max(PASSAGES_A_HIT * count, MIN_PASSAGES)))

    def of_notes(self) -> Source:
        """With the lines around the likeliest, and the newest to fill up from."""
        likeliest = self._likeliest(NOTES)
        around = (likeliest[:NOTES_IN_CONTEXT, None] + CONTEXT).ravel()
        around = around[around >= self.scope.ids.start]
        included = storage.ids_of_refs(self.scope.id, self.where.include)
        return self._source(np.concatenate([likeliest, around, self._last(NEWEST_NOTES), included]))

    def _source(self, ids: Ints) -> Source:
        corpus = Corpus.of(storage.rows_of(np.unique(ids))) if len(ids) else EMPTY
        return Source(corpus, Census(self.scope.entries, self.scope.words, self.holders))

    def _newest(self, searches: list[str], limit: int) -> list[Ints]:
        found = postings().newest(searches, self.scope.ids, limit)
        return [np.fromstring(serials or "", np.int64, sep=",") for serials in found]

    def _estimate_holders(self, serials: Ints) -> int:
        """A full sample was cut short, and the rest of the scope is taken to be like it."""
        if len(serials) < self.sample:
            return len(serials)
        density = len(serials) / max(self.scope.next_serial - serials.min(), 1)
        return max(len(serials), round(density * self.scope.entries))

    def _read_on(self) -> None:
        """Read the rarest of the cut terms in full. The others count only where they all meet."""
        cut = [
            term
            for term in self.holders.argsort(kind="stable")
            if self.holders[term] >= self.sample
        ]
        if not cut:
            return
        affordable = max(int(self.holders[cut].cumsum().searchsorted(BUDGET)), 1)
        rarer, common = cut[:affordable], cut[affordable:]
        read = self._newest([self.tokens[term] for term in rarer], BUDGET)
        for term, serials in zip(rarer, read, strict=True):
            self.holding[term] = serials
            self.holders[term] = len(serials) if len(serials) < BUDGET else self.holders[term]
        if common:
            (meeting,) = self._newest([" ".join(self.tokens[term] for term in cut)], MIN_SAMPLE)
            for term in cut:
                self.holding[term] = (
                    meeting if term in common else np.union1d(self.holding[term], meeting)
                )

    def _likeliest(self, count: int) -> Ints:
        """By the rarity of the terms that they hold."""
        if self._eligible is not None and len(self._eligible) <= count:
            return self._eligible[self._passing(self._eligible)]
        terms, sizes = self.query.terms, list(map(len, self.holding))
        if not any(sizes):
            return np.empty(0, np.int64)
        worth = (
            self.query.weights[terms.word] * terms.share * rarity(self.holders, self.scope.entries)
        )
        serials, places = np.unique(np.concatenate(self.holding), return_inverse=True)
        ids, scores = serials + self.scope.ids.start, np.bincount(places, worth.repeat(sizes))
        passing = self._passing(ids)
        return ids[passing][best(scores[passing], count)]

    def _last(self, count: int) -> Ints:
        ids = self._eligible
        if ids is None:
            ids = storage.last_ids(self.scope.ids, count + len(self._expired))
        return ids[self._passing(ids)][-count:]

    def _passing(self, ids: Ints) -> Mask:
        shown = ~np.isin(ids, self._expired)
        if self.where.without:
            shown &= ~np.isin(ids, storage.ids_of_ref_ranges(self.scope.id, self.where.without))
        return shown if self._eligible is None else shown & np.isin(ids, self._eligible)

    @cached_property
    def _expired(self) -> Ints:
        return storage.expired_ids(self.scope.id, self.where.now)

    @cached_property
    def _eligible(self) -> Ints | None:
        """The entries that the filter lets through, or None for all."""
        where, chosen = self.where, []
        if where.only is not None:
            chosen.append(storage.ids_of_refs(self.scope.id, where.only))
        if (where.since, where.before) != (None, None):
            chosen.append(storage.ids_between(self.scope.id, where.since, where.before))
        return reduce(np.intersect1d, chosen) if chosen else None
