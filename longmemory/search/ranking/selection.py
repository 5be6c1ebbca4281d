"""Which notes a prompt shows: the best matches, the facts that a request depends on, and the
later lines that may have changed either."""

import heapq
from collections import defaultdict
from itertools import compress

import numpy as np

from longmemory.search.arrays import Floats, Ints, best
from longmemory.search.embeddings import signals as embeddings
from longmemory.search.ranking.evidence import Evidence
from longmemory.search.ranking.repeats import repeat_keys
from longmemory.search.understanding.networks import log_odds, softmax

CANDIDATES = 40  # facts that the network weighs
LENGTH_COST = 4
CLOSE_MATCH = 3.5  # A result this near the best one's score is shown whatever else is.
ALLOWANCE, MIN_EXTRA = 4800, 1200  # characters: for all the notes, and for those beyond the matches
LINE_CHARS, SHORT_LINE = 16, 120  # what a line's date adds, and the length up to which all cost one
MIN_WORTH = 0.01
RISK = 0.02  # of showing a fact that has changed without our noticing
OWN_WORTH = 0.3  # of the facts in the areas that the query depends on, whatever else matches
# A line that may end a shown one is worth its probability times this much, plus that one's worth.
CORRECTION = 2.5
FEW_FACTS = 0.08  # shared by all the facts, so that a request gets them all while they are few


def select(e: Evidence, scores: Floats, matches: list[int]) -> list[int]:
    """The rows worth showing, the most useful first. A score of minus infinity rules a row out."""
    rows, features = candidates(e, scores, matches)
    # The shares add up to one, so a dozen dinners would leave none for the allergy.
    shares = softmax(log_odds("selection", features)) + OWN_WORTH * e.area_share[rows]
    facts = e.facts.probability
    shares += facts[rows] * (FEW_FACTS * e.is_request / (facts.sum() + 1))
    shares -= RISK * e.facts.unseen_change[rows]
    if e.similarity:
        shares += embeddings.worth(e, rows)
    worth = dict(zip(rows.tolist(), shares.tolist(), strict=True))
    chosen = _Choice(e, scores, worth)
    for row in filter(chosen.is_new, _close_matches(e, scores, matches)):
        chosen.add(row)
    chosen.fill(max(ALLOWANCE, chosen.chars + MIN_EXTRA))
    return list(chosen.rows)


def _close_matches(e: Evidence, scores: Floats, matches: list[int]) -> list[int]:
    """The first, those that score near it, and those in a language that we can't judge."""
    own, lengths = scores[matches], np.maximum(e.timeline.chars[matches] / SHORT_LINE, 1)
    # A long text that only resembles a request would take the room of many facts.
    costs = LENGTH_COST * e.is_request * (1 - e.exact_coverage[matches]) * np.log(lengths)
    is_close = (own - costs > own.max() - CLOSE_MATCH) | e.facts.is_foreign[matches]
    return [matches[0], *_reply(e, scores, matches[0]), *compress(matches[1:], is_close[1:])]


def _reply(e: Evidence, scores: Floats, row: int) -> list[int]:
    """For "what did you recommend?", the best match is the question and the answer follows it."""
    timeline, after = e.timeline, row + 1
    if e.is_request > 0.5 or after == len(timeline) or timeline.opens_session[after]:
        return []
    is_reply = timeline.is_assistant[after] > timeline.is_assistant[row]
    return [after] if is_reply and scores[after] > -np.inf else []


class _Choice:
    """Takes the line with the most worth for its length, which may make others worth more."""

    def __init__(self, e: Evidence, scores: Floats, worth: dict[int, float]) -> None:
        self.timeline, self.successors, self.scores = e.timeline, e.facts.successors, scores
        self.worth = defaultdict(float, worth)
        self.rows: dict[int, None] = {}
        self.repeat_keys = repeat_keys(e)
        self.results: set[int] = set()
        self.chars = 0
        self.wanted = {row for row in worth if worth[row] > MIN_WORTH}
        self.trust: dict[int, float] = {}  # of a row that is there only as a possible change
        self.waiting = [self._entry(row) for row in self.wanted]
        heapq.heapify(self.waiting)

    def add(self, row: int) -> None:
        """Guesses multiply along a chain of changes, or they would lead to the whole store."""
        trust = self.trust.get(row, 1.0)
        self.rows[row] = None
        self.results.add(self._result(row))
        self.chars += self._length(row)
        for chance, later in self.successors(row):
            if self.scores[later] > -np.inf:
                self.worth[later] += chance * (trust * CORRECTION + self.worth[row])
                if later not in self.wanted:
                    self.trust[later] = min(self.trust.get(later, 0) + chance * trust, 1)
                if self.worth[later] > MIN_WORTH:
                    heapq.heappush(self.waiting, self._entry(later))

    def fill(self, chars: int) -> None:
        while self.waiting and -self.waiting[0][0] > MIN_WORTH:
            _, row = heapq.heappop(self.waiting)
            if self.is_new(row) and self.chars + self._length(row) <= chars:
                self.add(row)

    def is_new(self, row: int) -> bool:
        return self._result(row) not in self.results

    def _result(self, row: int) -> int:
        return self.repeat_keys.item(row) or self.timeline.result.item(row)

    def _entry(self, row: int) -> tuple[float, int]:
        return -self.worth[row] * SHORT_LINE / max(self._length(row), SHORT_LINE), row

    def _length(self, row: int) -> int:
        return self.timeline.chars.item(row) + LINE_CHARS


def candidates(e: Evidence, scores: Floats, matches: list[int]) -> tuple[Ints, Floats]:
    """The matches and the likeliest facts, each with what the network goes by."""
    facts, entries = e.facts, e.entries
    guesses = (scores + 4 * e.dependence + 2 * facts.probability + 60 * e.area_share)[facts.rows]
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
