"""Which notes a prompt shows: the best matches, the facts that a request depends on, and the
later lines that may have changed either."""

import heapq
from collections import defaultdict

import numpy as np

from longmemory.search.arrays import Floats, Ints, best
from longmemory.search.embeddings import signals as embeddings
from longmemory.search.ranking.evidence import Evidence
from longmemory.search.understanding.networks import log_odds, softmax

CANDIDATES = 40  # facts that the network weighs
CLOSE_MATCH = 3.5  # A result this near the best one's score is shown whatever else is.
ALLOWANCE, MIN_EXTRA = 3800, 1200  # characters: for all the notes, and for those beyond the matches
LINE_CHARS, SHORT_LINE = 16, 120  # what a line's date adds, and the length up to which all cost one
MIN_WORTH = 0.005
RISK = 0.02  # of showing a fact that has changed without our noticing
OWN_WORTH = 0.03  # of a fact in the very area that the query depends on
# A line that may end a shown one is worth its probability times this much, plus that one's worth.
CORRECTION = 0.8


def select(e: Evidence, scores: Floats, matches: list[int]) -> list[int]:
    """The rows worth showing, the most useful first. A score of minus infinity rules a row out."""
    rows, features = candidates(e, scores, matches)
    # The shares add up to one, so a dozen dinners would leave none for the allergy.
    shares = softmax(log_odds("selection", features)) + OWN_WORTH * e.dependence[rows] ** 3
    shares -= RISK * e.facts.unseen_change[rows]
    if e.similarity:
        shares += embeddings.worth(e, rows)
    worth = dict(zip(rows.tolist(), shares.tolist(), strict=True))
    lowest = scores[matches].max() - CLOSE_MATCH
    # The network knows nothing of other languages.
    is_kept = (scores[matches] > lowest) | e.facts.is_foreign[matches]
    chosen = _Choice(e, scores, worth)
    for row, keep in zip(matches, is_kept.tolist(), strict=True):
        if keep:
            chosen.add(row)
    chosen.fill(max(ALLOWANCE, chosen.chars + MIN_EXTRA))
    return list(chosen.rows)


class _Choice:
    """Takes the line with the most worth for its length, which may make others worth more."""

    def __init__(self, e: Evidence, scores: Floats, worth: dict[int, float]) -> None:
        self.timeline, self.successors, self.scores = e.timeline, e.facts.successors, scores
        self.worth = defaultdict(float, worth)
        self.rows: dict[int, None] = {}
        self.results: set[int] = set()
        self.chars = 0
        self.waiting = [self._entry(row) for row in worth if worth[row] > MIN_WORTH]
        heapq.heapify(self.waiting)

    def add(self, row: int) -> None:
        self.rows[row] = None
        self.results.add(self.timeline.result.item(row))
        self.chars += self._length(row)
        for chance, later in self.successors(row):
            if self.scores[later] > -np.inf:
                self.worth[later] += chance * (CORRECTION + self.worth[row])
                if self.worth[later] > MIN_WORTH:
                    heapq.heappush(self.waiting, self._entry(later))

    def fill(self, chars: int) -> None:
        while self.waiting and -self.waiting[0][0] > MIN_WORTH:
            _, row = heapq.heappop(self.waiting)
            is_new = self.timeline.result.item(row) not in self.results
            if is_new and self.chars + self._length(row) <= chars:
                self.add(row)

    def _entry(self, row: int) -> tuple[float, int]:
        return -self.worth[row] * SHORT_LINE / max(self._length(row), SHORT_LINE), row

    def _length(self, row: int) -> int:
        return self.timeline.chars.item(row) + LINE_CHARS


def candidates(e: Evidence, scores: Floats, matches: list[int]) -> tuple[Ints, Floats]:
    """The matches and the likeliest facts, each with what the network goes by."""
    facts, entries = e.facts, e.entries
    guesses = (scores + 4 * e.dependence + 2 * facts.probability)[facts.rows]
    top = best(guesses, CANDIDATES)
    rows = np.array(sorted({*matches, *facts.rows[top[guesses[top] > -np.inf]].tolist()}))
    own = scores[rows]
    columns = [
        np.log(softmax(own) + 1e-9) / 4 + 1,
        own / 4 - 1.5,
        2 * e.dependence[rows],
        3 * e.meaning[rows],
        2 * e.coverage[rows],
        facts.probability[rows],
        2 * facts.outdated[rows],
        entries.change[rows] / 30,
        entries.changeable[rows] / 30,
        np.full(len(rows), e.query.judgement.odds.request / 4),
    ]
    return rows, np.array(columns, np.float32).T
