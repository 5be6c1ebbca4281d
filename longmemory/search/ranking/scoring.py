"""Score entries, and choose the ones to answer with."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from longmemory.search.arrays import Floats, Ints, Mask, best
from longmemory.search.ranking.evidence import Evidence
from longmemory.search.ranking.matches import FOUND, Matches
from longmemory.search.ranking.newness import newer_first, newest_copies
from longmemory.search.ranking.signals import SIGNALS
from longmemory.search.storage.timeline import SESSION_GAP_SECONDS, Entries, Timeline

WEIGHTS: dict[str, float] = json.loads(files(__package__).joinpath("weights.json").read_bytes())
EVEN_ODDS, SPREAD = 8.5, 2.5  # the sum that is reported as 0.5, and how fast that changes
NEIGHBOURS_FROM, NEIGHBOURS_OF, NEIGHBOURS_A_SIDE = 20, 3, 2


class Hit(NamedTuple):
    ref: int
    start: int  # its best passage is text[start:end]
    end: int
    score: float  # 0 to 1
    matched: list[str]  # the query's words that were found, as typed


@dataclass(frozen=True)
class Filter:
    """Which entries a search may answer with. Times are in epoch seconds."""

    now: float
    since: float | None = None
    before: float | None = None
    only: Collection[int] | None = None
    include: Collection[int] = ()  # refs that pass, unless expired
    without: Sequence[range] = ()  # refs that a shortlist leaves out

    def passes(self, entries: Entries) -> Mask:
        passing = np.ones(len(entries), bool) if self.only is None else _among(entries, self.only)
        if self.since is not None:
            passing &= entries.occurred_at >= self.since
        if self.before is not None:
            passing &= entries.occurred_at < self.before
        if self.include:
            passing |= _among(entries, self.include)
        return passing & ~(entries.expires_at <= self.now)


def _among(entries: Entries, refs: Collection[int]) -> Mask:
    return np.isin(entries.ref, np.fromiter(refs, np.int64, len(refs)))


def score(evidence: Evidence, weights: Mapping[str, float] = WEIGHTS) -> Floats:
    total = np.zeros(len(evidence.timeline), np.float32)
    for name, weight in weights.items():
        if (values := SIGNALS[name](evidence)) is not None:
            total += weight * values
    return total


def notes(
    evidence: Evidence, scores: Floats, where: Filter, *, count: int, with_neighbours: bool
) -> list[Hit]:
    """The best `count` texts, matching or not, and then those that the filter includes."""
    timeline, entries = evidence.timeline, evidence.entries
    texts = timeline.best_passages(scores)
    scores = _only(scores, texts[where.passes(entries)[texts]])
    newer_first(evidence, scores)
    pinned = _among(entries, where.include) if where.include else np.zeros(len(entries), bool)
    rows = _best_of_each(entries.digest, scores, count)
    if with_neighbours and count >= NEIGHBOURS_FROM:
        rows = _distinct(entries.digest, _with_neighbours(timeline, texts, scores, rows))[:count]
    if where.include:
        included = _best_of_each(entries.digest, np.where(pinned, scores, -np.inf), len(entries))
        rows = _distinct(entries.digest, rows + included)
    shown = newest_copies(evidence, rows, scores > -np.inf, pinned)
    relevance = 1 / (1 + np.exp((EVEN_ODDS - scores[rows]) / SPREAD))
    return _hits(evidence.matches, shown, relevance, evidence.reported)


def matching(
    matches: Matches, where: Filter, periods: Sequence[tuple[float, float]], *, count: int
) -> list[Hit]:
    """The best `count` refs by BM25, of those that hold a word which says something.

    Being from one of the periods counts as a good match, and is enough if nothing else is asked.
    """
    query, entries = matches.query, matches.timeline.entries
    presence = matches.presence(np.flatnonzero(query.content_words), np.arange(len(entries)))
    eligible, scores = (presence >= FOUND).any(axis=0), matches.bm25(query.weights)
    if periods:
        times = entries.occurred_at
        from_then = np.any([(start <= times) & (times < end) for start, end in periods], axis=0)
        topical = query.content_words & ~query.words_of(
            mention.phrase for mention in query.mentions
        )
        eligible, scores = eligible | (from_then & ~topical.any()), scores + from_then
    scores = np.where(eligible & where.passes(entries), scores, -np.inf)
    rows = _best_of_each(entries.ref, scores, count)
    return _hits(matches, rows, np.tanh(scores[rows]), query.content_words)


def _only(scores: Floats, rows: Ints) -> Floats:
    """A score of minus infinity puts every other row out of the running."""
    kept = np.full_like(scores, -np.inf)
    kept[rows] = scores[rows]
    return kept


def _best_of_each(groups: Ints, scores: Floats, count: int) -> list[int]:
    """The best row of each of the best groups."""
    depth = 2 * count
    while True:
        top = best(scores, depth)
        top = top[scores[top] > -np.inf]
        rows = _distinct(groups, top.tolist())
        if len(rows) >= count or len(top) < depth:
            return rows[:count]
        depth *= 4


def _distinct(groups: Ints, rows: list[int]) -> list[int]:
    first: dict[int, int] = {}
    for row, group in zip(rows, groups[rows].tolist(), strict=True):
        first.setdefault(group, row)
    return list(first.values())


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


def _hits(matches: Matches, rows: list[int], scores: Floats, words: Mask) -> list[Hit]:
    entries, chosen = matches.timeline.entries, np.array(rows, np.int64)
    columns = (column[chosen].tolist() for column in (entries.ref, entries.start, entries.end))
    rounded = scores.astype(float).round(4).tolist()
    return list(map(Hit, *columns, rounded, matches.found(words, chosen)))
