"""From scores to a search's memories, and to the notes that its prompt shows."""

from typing import NamedTuple

import numpy as np

from longmemory.search.arrays import Floats, Ints
from longmemory.search.ranking.evidence import Evidence
from longmemory.search.ranking.need import needs_memory
from longmemory.search.ranking.newness import newer_first, newest_copies
from longmemory.search.ranking.reasons import FILLS_COUNT, reasons
from longmemory.search.ranking.scoring import Filter, among, best_of_each, distinct
from longmemory.search.ranking.selection import select
from longmemory.search.storage.timeline import SESSION_GAP_SECONDS, Timeline
from longmemory.search.understanding.changes import LIKELY, VERY_LIKELY
from longmemory.search.understanding.networks import probability

EVEN_ODDS, SPREAD = 8.5, 2.5  # the sum that is reported as 0.5, and how fast that changes
NEIGHBOURS_FROM, NEIGHBOURS_OF, NEIGHBOURS_A_SIDE = 20, 3, 2
PINNED, MAY_CHANGE, IN_EXCHANGE = "pinned", "may change an earlier note", "part of a short exchange"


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
        self.texts = self.timeline.best_passages(scores)
        running = self.texts[self.passing[self.texts]]
        self.scores = np.full_like(scores, -np.inf)  # which puts a row out of the running
        self.scores[running] = scores[running]
        self.pinned = among(entries, where.include)

    def ranking(self, count: int, *, high: bool, is_default_count: bool) -> Ranking:
        """A caller who sets a count gets those results in the prompt, and no further facts."""
        results = self.results(count, with_neighbours=high)
        pins = [row for row in results if self.pinned[row]]
        shown = results if count and results and needs_memory(self.e) else []
        if shown and is_default_count and self.e.is_judged:
            chosen = self._newest(select(self.e, self.scores, results))
            shown = [*results, *chosen] if high else chosen
        shown = distinct(self.timeline.entries.ref, shown + pins)
        companions = {row: self._companions(row) for row in shown}
        extras = [row for rows in companions.values() for row in rows]
        rows = distinct(self.timeline.entries.ref, results + shown + extras)
        hits = self._hits(rows, companions)
        refs = self.timeline.entries.ref[shown].tolist()
        return Ranking(hits[: len(results)], hits[len(results) :], refs)

    def results(self, count: int, *, with_neighbours: bool) -> list[int]:
        """The best `count` texts, matching or not. Pinned ones take up to half of the places."""
        groups = self.timeline.result
        rows = best_of_each(groups, newer_first(self.e, self.scores), count)
        if with_neighbours and count >= NEIGHBOURS_FROM:
            near = _with_neighbours(self.timeline, self.texts, self.scores, rows)
            rows = distinct(groups, near)[:count]
        if not self.pinned.any():
            return self._newest(rows)
        pins = best_of_each(groups, np.where(self.pinned, self.scores, -np.inf), len(groups))
        rows = self._newest(distinct(groups, rows + pins))
        others = [row for row in rows if not self.pinned[row]]
        dropped = set(others[max(count - len(pins), (count + 1) // 2) :])
        return [row for row in rows if row not in dropped]

    def _newest(self, rows: list[int]) -> list[int]:
        return newest_copies(self.e, rows, self.scores > -np.inf, self.pinned)

    def _companions(self, row: int) -> list[int]:
        """Its question or short answer, and in turn what likely changes each."""
        found, is_answer = [row], self.timeline.short_answers
        for each in found:
            near = [each - 1] * (each in is_answer) + [each + 1] * (each + 1 in is_answer)
            later = [
                new for chance, new in self.e.facts.successors.get(each, ()) if chance > LIKELY
            ]
            found += [other for other in near + later if other not in found and self.passing[other]]
        return found[1:]

    def _outdated_by(self, row: int) -> int | None:
        for chance, later in self.e.facts.successors.get(row, ()):
            if chance > VERY_LIKELY and self.passing[later]:
                return self.timeline.entries.ref.item(later)
        return None

    def _hits(self, rows: list[int], companions: dict[int, list[int]]) -> list[NoteHit]:
        entries, chosen = self.timeline.entries, np.array(rows, np.int64)
        spans = (column[chosen].tolist() for column in (entries.ref, entries.start, entries.end))
        scores = probability((self.own_scores[chosen].astype(float) - EVEN_ODDS) / SPREAD)
        matched = self.e.matches.found(self.e.reported, chosen)
        whys = reasons(self.e, chosen, matched)
        with_others = {row for others in companions.values() for row in others}
        for row, why in zip(rows, whys, strict=True):
            if self.pinned[row]:
                why[:] = [PINNED, *(each for each in why if each != FILLS_COUNT)]
            elif why == [FILLS_COUNT] and row in with_others:
                why[0] = MAY_CHANGE if self.e.facts.ends_earlier[row] > LIKELY else IN_EXCHANGE
        return list(
            map(
                NoteHit,
                *spans,
                scores.round(4).tolist(),
                matched,
                whys,
                map(self._outdated_by, rows),
                ([entries.ref.item(other) for other in companions.get(row, ())] for row in rows),
                zip(self.timeline.session_start[chosen].tolist(), rows, strict=True),
            )
        )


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
