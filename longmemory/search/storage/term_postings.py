"""Which entries hold a query's terms, at a cost that hardly grows with the scope."""

from collections.abc import Sequence

import numpy as np

from longmemory.index.postings import postings
from longmemory.search.arrays import Ints
from longmemory.search.storage.tables import ScopeState

BUDGET = 16_000  # postings read to sample all the terms, and as many again to finish the rarer
MIN_SAMPLE, MAX_SAMPLE = 400, 2000


class TermPostings:
    """For each term, the `serials` of entries that hold it, and `counts` of all that do.

    Only entries that also hold all the `required` terms count.
    """

    def __init__(self, scope: ScopeState, terms: list[int], required: Sequence[int] = ()) -> None:
        self._scope, self._tokens = scope, scope.tokens(terms)
        self._required = scope.tokens(required)
        sample = min(max(BUDGET // max(len(terms), 1), MIN_SAMPLE), MAX_SAMPLE)
        self.serials = self._newest(self._tokens, sample)
        self.counts = np.array([self._count(each, sample) for each in self.serials], np.int64)
        rarest_first = self.counts.argsort(kind="stable")
        if cut := rarest_first[self.counts[rarest_first] >= sample].tolist():
            affordable = max(int(self.counts[cut].cumsum().searchsorted(BUDGET)), 1)
            self._read_in_full(cut[:affordable])
            if cut[affordable:]:
                self._read_where_all_meet(cut, cut[affordable:])

    def all_required(self) -> Ints:
        """The serials of every entry that holds the required terms."""
        return self._newest([""], self._scope.entries)[0]

    def _read_in_full(self, terms: list[int]) -> None:
        found = self._newest([self._tokens[term] for term in terms], BUDGET)
        for term, serials in zip(terms, found, strict=True):
            self.serials[term], self.counts[term] = serials, self._count(serials, BUDGET)

    def _read_where_all_meet(self, terms: list[int], commonest: list[int]) -> None:
        """A sample of a very common term would only favour the newest entries."""
        (meeting,) = self._newest([" ".join(self._tokens[term] for term in terms)], MIN_SAMPLE)
        for term in commonest:
            self.serials[term] = meeting

    def _newest(self, searches: list[str], limit: int) -> list[Ints]:
        searches = [" ".join([search, *self._required]).strip() for search in searches]
        found = postings().newest(searches, self._scope.ids, limit)
        return [np.fromstring(serials or "", np.int64, sep=",") for serials in found]

    def _count(self, serials: Ints, limit: int) -> int:
        """If the limit cut them short, the rest of the scope is taken to be like the part read."""
        if len(serials) < limit:
            return len(serials)
        density = len(serials) / max(self._scope.next_serial - int(serials.min()), 1)
        return max(len(serials), round(density * self._scope.entries))
