"""From scores to a search's memories, and to the notes that its prompt shows."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from longmemory.search.arrays import Floats, Ints
from longmemory.search.ranking.evidence import Evidence
from longmemory.search.ranking.need import needs_memory
from longmemory.search.ranking.newness import newer_first, newest_copies
from longmemory.search.ranking.reasons import reasons
from longmemory.search.ranking.repeats import best_without_repeats
from longmemory.search.ranking.scoring import Filter, among, best_of_each, distinct
from longmemory.search.ranking.selection import select
from longmemory.search.storage.timeline import SESSION_GAP_SECONDS, Timeline
from longmemory.search.understanding.changes import VERY_LIKELY
from longmemory.search.understanding.networks import probability

EVEN_ODDS, SPREAD = 8.5, 2.5  # the sum that is reported as 0.5, and how fast that changes
NEIGHBOURS_FROM, NEIGHBOURS_OF, NEIGHBOURS_A_SIDE = 20, 3, 2
MAX_COMPANIONS = 4


class NoteHit(NamedTuple):
    ref: int
    start: int  # its best passage is text[start:end]
    end: int
    score: float  # 0 to 1
    matched: list[str]  # the query's words that were found, as typed
    reasons: list[str]
    outdated_by: int | None  # a ref
    companions: list[int]  # the refs that a prompt must show with it
    place: tuple[float, int]  # sorts in time order, keeping each session together


class Ranking(NamedTuple):
    hits: list[NoteHit]  # the results, best first
    related: list[NoteHit]  # what only the prompt shows
    shown: list[int]  # the refs for the prompt, the most useful first, without their companions


NOTHING = Ranking([], [], [])


class Ranker:
    def __init__(self, evidence: Evidence, scores: Floats, where: Filter) -> None:
        self.e, self.timeline, entries = evidence, evidence.timeline, evidence.entries
        self.own_scores, self.passing = scores, where.passes(entries)
        self.refs, self.texts = entries.ref, self.timeline.best_passages(scores)
        running = self.texts[self.passing[self.texts]]
        self.scores = np.full_like(scores, -np.inf)  # which puts a row out of the running
        self.scores[running] = scores[running]
        self.answers, self.successors = (
            self.timeline.short_answers,
            evidence.facts.likely_successors,
        )
        self.pinned = among(entries, where.include)
        self.pins = set(np.flatnonzero(self.pinned).tolist()) if where.include else set()

    def ranking(self, count: int, *, high: bool, is_default_count: bool) -> Ranking:
        """A caller who sets a count gets those results in the prompt, and no further facts."""
        results = self.results(count, with_neighbours=high)
        shown = results if count and results and needs_memory(self.e) else []
        if shown and is_default_count and self.e.is_judged:
            chosen = self._newest(select(self.e, self.scores, results))
            shown = [*results, *chosen] if high else chosen
        shown = list(dict.fromkeys(shown + [row for row in results if row in self.pins]))
        companions = {row: self._companions(row) for row in shown if self._has_companions(row)}
        rows = distinct(self.refs, [*results, *shown, *chain(*companions.values())])
        hits = self._hits(rows, companions)
        return Ranking(hits[: len(results)], hits[len(results) :], self.refs[shown].tolist())

    def results(self, count: int, *, with_neighbours: bool) -> list[int]:
        """The best `count` texts, matching or not. Pinned ones take up to half of the places."""
        groups = self.timeline.result
        rows = best_without_repeats(self.e, newer_first(self.e, self.scores), count)
        if with_neighbours and count >= NEIGHBOURS_FROM:
            near = _with_neighbours(self.timeline, self.texts, self.scores, rows)
            rows = distinct(groups, near)[:count]
        if not self.pins:
            return self._newest(rows)
        pins = best_of_each(groups, np.where(self.pinned, self.scores, -np.inf), len(groups))
        rows = self._newest(distinct(groups, rows + pins))
        others = [row for row in rows if row not in self.pins]
        dropped = set(others[max(count - len(pins), (count + 1) // 2) :])
        return [row for row in rows if row not in dropped]

    def _newest(self, rows: list[int]) -> list[int]:
        return newest_copies(self.e, rows, self.scores > -np.inf, self.pinned)

    def _has_companions(self, row: int) -> bool:
        return row in self.successors or row in self.answers or row + 1 in self.answers

    def _companions(self, row: int) -> list[int]:
        """Its question or short answer and what likely changes it, and in turn theirs."""
        found = [row]
        for each in found:
            others = [each - 1] * (each in self.answers) + [each + 1] * (each + 1 in self.answers)
            others += [later for _, later in self.successors.get(each, ())]
            found += [other for other in others if other not in found and self.passing[other]]
            if len(found) > MAX_COMPANIONS:
                break
        return found[1:]

    def _outdated_by(self, row: int) -> int | None:
        for chance, later in self.successors.get(row, ()):
            if chance > VERY_LIKELY and self.passing[later]:
                return self.refs.item(later)
        return None

    def _hits(self, rows: list[int], companions: dict[int, list[int]]) -> list[NoteHit]:
        entries, chosen = self.timeline.entries, np.array(rows, np.int64)
        spans = (column[chosen].tolist() for column in (entries.ref, entries.start, entries.end))
        scores = probability((self.own_scores[chosen].astype(float) - EVEN_ODDS) / SPREAD)
        matched = self.e.matches.found(self.e.reported, chosen)
        return list(
            map(
                NoteHit,
                *spans,
                scores.round(4).tolist(),
                matched,
                map(self._with_fallback, rows, reasons(self.e, chosen, matched)),
                map(self._outdated_by, rows),
                [self.refs[companions[row]].tolist() if row in companions else [] for row in rows],
                zip(self.timeline.session_start[chosen].tolist(), rows, strict=True),
            )
        )

    def _with_fallback(self, row: int, found: list[str]) -> list[str]:
        if row in self.pins:
            return ["pinned", *found]
        if found:
            return found
        if row in self.answers or row + 1 in self.answers:
            return ["part of a short exchange"]
        may_change = self.e.facts.ends_earlier[row] > 0
        return ["may change an earlier note" if may_change else "nothing matches better"]


def _with_neighbours(timeline: Timeline, texts: Ints, scores: Floats, rows: list[int]) -> list[int]:
    """A reply often answers a question without repeating its words."""
    times, session, expanded = timeline.entries.occurred_at, timeline.session, []
    for row in rows[:NEIGHBOURS_OF]:
        place = texts.searchsorted(row)
        near = texts[max(place - NEIGHBOURS_A_SIDE, 0) : place + NEIGHBOURS_A_SIDE + 1]
        in_time = abs(times[near] - times[row]) <= SESSION_GAP_SECONDS
        close = in_time & (session[near] == session[row])
        expanded += [row, *near[close & (scores[near] > -np.inf)].tolist()]
    return expanded + rows[NEIGHBOURS_OF:]
