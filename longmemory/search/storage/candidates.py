"""Of scopes too large to rank in full, pick the memories worth reading, going by their sketch."""

import numpy as np

from longmemory.search.arrays import Floats, Ints, best, in_periods
from longmemory.search.ranking.matches import Source, term_worth
from longmemory.search.ranking.scoring import Filter, best_of_each
from longmemory.search.storage import tables
from longmemory.search.storage.corpus import Corpus
from longmemory.search.storage.scans import Scan, Scans
from longmemory.search.text.analysis import AREA_LEVELS
from longmemory.search.text.cues import Cue
from longmemory.search.text.query import Query
from longmemory.search.text.vectors import DIMENSIONS
from longmemory.search.understanding.areas import AREAS
from longmemory.search.understanding.networks import probability

# What each adds to an entry's BM25, in the estimate of its score.
MEANING, DATE, ASSISTANT, NEIGHBOUR, DEPENDENCE, NEWNESS = 1.0, 0.4, -0.1, 0.4, 2.0, 0.001
ANY_AREA = 0.5  # what a fact's strength is worth in an area that the query doesn't depend on
DAYS_BEFORE, DAYS_AFTER, DAY = 1, 7, 24 * 60 * 60
REFINED = 3  # times as many entries as are wanted get a second, closer estimate
# How many are read of each kind, beyond the count asked for.
MATCHES, NEWEST, IN_CONTEXT, FACTS, CHANGED = 75, 10, 35, 55, 10
SAME_AREA = np.int32(40)  # is worth so many equal signs
CLOSEST = 30  # by the embeddings service. They take turns with the matches
QUESTION, REQUEST = 0.6, 2.4  # times as many facts are read for each
USUAL_ENTRIES = 30_000
USUAL_TERMS = 30  # Where entries have more, fewer are read.


class Candidates:
    def __init__(self, query: Query, scans: Scans, scan: Scan, where: Filter) -> None:
        self.query, self.scan, self.where, self.centre = query, scan, where, scans.centre
        self.sketch, self.entries, self.similarity = scan.sketch, scan.entries, scans.similarity
        self.direction = scans.direction(1) * query.vector_share
        worth = term_worth(query, query.weights, scans.stats)
        self.words = scan.bm25(worth, scans.stats)
        self.meaning = scan.rough_cosines(self.direction)
        self.passing = scan.passing(where)
        terms = sum(scope.terms for scope in scan.scopes)
        self.share = min(USUAL_TERMS * scan.stats.entries / max(terms, 1), 1) ** 0.5

    def source(self, count: int) -> Source:
        facts = self._facts(self._some(FACTS * self._need_of_facts))
        spare = MATCHES if len(facts) else MATCHES + FACTS
        matches = self._matches(count + len(self.where.said) + self._some(spare))
        if self.similarity:
            closest = self.similarity.closest(self.entries.id, self.passing, count + CLOSEST)
            matches = np.insert(matches, np.arange(len(closest)).clip(0, len(matches)), closest)
        changes = self._changes(np.append(matches[: CHANGED // 2], facts[: CHANGED // 2]))
        included = np.flatnonzero(np.isin(self.entries.ref, self.where.include))
        context = self.sketch.around(matches[: self._some(IN_CONTEXT)], (-2, -1, 1, 2)).ravel()
        rows = np.concatenate([matches, self._newest(matches), facts, changes, included, context])
        rows = np.unique(np.concatenate([rows, *self._exchanges(rows)]))
        rows = self.scan.only_searched(rows[self.entries.id[rows].argsort()])
        ids, places = self.entries.id[rows], self.sketch.places[rows]
        return Source(Corpus.part(tables.rows_of(ids), places, self.centre), self.scan.stats)

    def _matches(self, count: int) -> Ints:
        """At least so many results if there are, and of a long text its several best passages."""
        others = self._dated() + self.sketch.newness * NEWNESS
        if not self.query.cues & Cue.ASKS_RECAP:
            others += self.entries.has(Cue.ASSISTANT) * np.float32(ASSISTANT)
        others += self.words
        rough = self._only_passing(others + MEANING * self.meaning)
        rows = best(rough, REFINED * count)
        if len(np.unique(self.entries.result[rows])) < count:
            rows = np.union1d(rows, best_of_each(self.entries.result, rough, count))
        rows = rows[rough[rows] > -np.inf]
        scores = others[rows] + MEANING * self.scan.cosines(self.direction, rows)
        scores += NEIGHBOUR * self.words[self.sketch.around(rows, (-2, -1, 1))].max(axis=0)
        distinct = self._best_results(rows, scores, count)
        # Copies of a text differ in the rough score only by their dates.
        copies = rows[np.isin(self.entries.result[rows], self.entries.result[distinct])]
        newest = self._best_results(copies, rough[copies], count)
        return np.concatenate([distinct, newest, rows[best(scores, count // 2)]])

    def _dated(self) -> Floats:
        """Full marks within a period that the query names, and half near one."""
        times, periods = self.entries.occurred_at, self.query.periods
        near = [(start - DAYS_BEFORE * DAY, end + DAYS_AFTER * DAY) for start, end in periods]
        halves = np.add(in_periods(times, periods), in_periods(times, near), dtype=np.float32)
        return halves * (DATE / 2)

    def _newest(self, matches: Ints) -> Ints:
        """Of those with about the best match's words, since the newer of them will come first."""
        rows = np.flatnonzero(self.words > 0.8 * self.words[matches[:1]].sum())
        return rows[best(self._only_passing(self.entries.occurred_at[rows], rows), NEWEST)]

    def _facts(self, count: int) -> Ints:
        """The lasting facts in the areas of life that the query depends on."""
        odds, _, depends_on = self.query.judgement
        rows, areas, strengths = self.sketch.facts
        if odds.foreign > 0:
            return rows[:0]
        worth = (DEPENDENCE * depends_on + ANY_AREA) / AREA_LEVELS
        scores = (worth.take(areas) * strengths).sum(axis=0) + self.meaning[rows]
        top = best_of_each(self.entries.result[rows], self._only_passing(scores, rows), 2 * count)
        rows, scores = rows[top], scores[top]
        scores += self.meaning[self.sketch.around(rows, (-1, 1))].max(axis=0)  # may name the topic
        return rows[best(scores, count)]

    def _changes(self, rows: Ints) -> Ints:
        """For each row, the later announcements of a change in its areas that are most like it."""
        entries, changes = self.entries, self.scan.only_searched(self.sketch.changes)
        is_near = np.zeros(len(AREAS), bool)
        is_near[entries.areas[:2, rows]] = True
        if len(changes := changes[is_near.take(entries.areas[0].take(changes))]) <= 2:
            return changes
        distances = self.sketch.differing_signs(rows, changes).astype(np.int32)
        distances -= (entries.areas[0, rows, None] == entries.areas[0, changes]) * SAME_AREA
        distances[entries.occurred_at[rows, None] > entries.occurred_at[changes]] = DIMENSIONS
        return changes[distances.argpartition(2)[:, :2].ravel()]

    def _exchanges(self, rows: Ints) -> tuple[Ints, Ints]:
        """The questions that short lines answer, and the short answers to questions."""
        has, (before, after) = self.entries.has, self.sketch.around(rows, (-1, 1))
        questions = before[has(Cue.SHORT, rows) & has(Cue.QUESTION, before)]
        return questions, after[has(Cue.QUESTION, rows) & has(Cue.SHORT, after)]

    def _best_results(self, rows: Ints, scores: Floats, count: int) -> Ints:
        return rows[best_of_each(self.entries.result[rows], scores, count)]

    def _only_passing(self, scores: Floats, rows: Ints | slice = slice(None)) -> Floats:
        return scores if self.passing is None else np.where(self.passing[rows], scores, -np.inf)

    @property
    def _need_of_facts(self) -> float:
        """A request depends on facts more than a question does, and a larger scope has more."""
        is_request = float(probability(np.array(self.query.judgement.odds.request)))
        growth: float = max(self.scan.stats.entries / USUAL_ENTRIES, 1) ** 0.4
        return (QUESTION + (REQUEST - QUESTION) * is_request) * growth

    def _some(self, count: float) -> int:
        return round(count * self.share)
